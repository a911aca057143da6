format: 1
title: The one port that the firewall lets through
domain: networking
topics: [services]
minutes: 6
docs: https://kubernetes.io/docs/concepts/services-networking/service/#type-nodeport
vars:
  app: {pick: [kiosk, booking, gallery, tracker]}
  old: {pick: [portal, intranet, webshop]}
  service: "{{ app }}-public"
  port: {pick: [80, 81, 88, 8000]}
  target: {between: [8010, 8090], step: 10}
setup:
  # Node ports are cluster-wide. The API server picks this one, so that copies of the task can stand side by side.
  - run: |
      number=$(kubectl create service nodeport {{ old }} --tcp=80:8080 -o jsonpath='{.spec.ports[0].nodePort}')
      kubectl create configmap firewall --from-literal=open-port="$number"
  - cka-node-port.yaml
outcome:
  - pods: deployment/{{ app }}
    ready: true
steps:
  - id: task
    text: |
      Outside clients can reach the nodes on one port only, which the ConfigMap `firewall` records.
      It still leads to the retired Service `{{ old }}`.

      - Create a NodePort Service `{{ service }}` that selects the pods of the Deployment `{{ app }}`, and whose
        port {{ port }} reaches them.
      - That Service must answer on the nodes at the port that the firewall lets through. No third Service
        may have a node port.
      - Make `{{ old }}` a ClusterIP Service. It must keep its selector and its port 80.

      Do not change the ConfigMap or the Deployment's pod template.
    checks:
      - id: service
        says: "`{{ service }}` is a NodePort Service that selects `{{ app }}`, and whose port {{ port }} reaches it"
        points: 2
        all:
          - object: service/{{ service }}
            fields: {spec.type: NodePort}
          - says: It selects the Deployment's pods
            pods: service/{{ service }}
            fields: {metadata.labels.app: "{{ app }}"}
          - pods: deployment/{{ app }}
            connects: {to: "service/{{ service }}", port: "{{ port }}", path: /, body: "{{ app }} is open"}
      - id: node-port
        says: It answers on the node, at the port that the firewall lets through
        points: 3
        all:
          - object: service/{{ service }}
            fields: {"spec.ports[*].nodePort": {set: true}}
          # No check can compare the node port with the ConfigMap, so this shows whose answer it is.
          - says: No third Service has a node port
            object: services
            not:
              all:
                - fields: {metadata.name: {not: "{{ service }}"}, "spec.ports[*].nodePort": {set: true}}
                - fields: {metadata.name: {not: "{{ old }}"}}
          - pods: deployment/{{ app }}
            exec:
              command: [sh, -c, 'wget -q -T 4 -O- "http://$NODE_IP:$NODE_PORT/"']
              output: "{{ app }} is open"
      - id: retired
        says: "`{{ old }}` is a ClusterIP Service"
        object: service/{{ old }}
        fields: {spec.type: ClusterIP}
    guards:
      - id: old-kept
        says: "`{{ old }}` keeps its selector and its port"
        unchanged: {object: "service/{{ old }}", fields: [spec.selector, "spec.ports[*].port"]}
      - id: same-firewall
        says: The ConfigMap and the Deployment's pod template are unchanged
        all:
          - unchanged: {object: configmap/firewall, fields: [data]}
          - unchanged: {object: "deployment/{{ app }}", fields: [spec.template]}
    hints:
      - Compare `kubectl get configmap firewall -o yaml` with `kubectl get services`. Two Services cannot share a node port.
      - |
        Change the `type` of `{{ old }}` first. Then run `kubectl expose deployment {{ app }} --name={{ service }}
        --type=NodePort --port={{ port }} --target-port=http`, and set `nodePort` with `kubectl edit service {{ service }}`.
    solutions:
      - name: free the port, expose the Deployment, and set the number
        run: |
          number=$(kubectl get configmap firewall -o jsonpath='{.data.open-port}')
          kubectl patch service {{ old }} -p '{"spec": {"type": "ClusterIP"}}'
          kubectl expose deployment {{ app }} --name={{ service }} --type=NodePort --port={{ port }} --target-port=http
          kubectl patch service {{ service }} -p '{"spec": {"ports": [{"port": {{ port }}, "nodePort": '"$number"'}]}}'
      - name: make both Services anew
        run: |
          number=$(kubectl get service {{ old }} -o jsonpath='{.spec.ports[0].nodePort}')
          kubectl delete service {{ old }}
          kubectl create service nodeport {{ service }} --tcp={{ port }}:{{ target }} --node-port="$number"
          kubectl set selector service {{ service }} app={{ app }}
          kubectl create service clusterip {{ old }} --tcp=80:8080
    cheats:
      - name: point the retired Service at the new pods
        run: |
          kubectl patch service {{ old }} -p '{"spec": {"selector": {"app": "{{ app }}"},
            "ports": [{"port": 80, "targetPort": "http"}]}}'
        caughtBy: old-kept
      - name: take any node port, and write that into the ConfigMap
        run: |
          kubectl expose deployment {{ app }} --name={{ service }} --type=NodePort --port={{ port }} --target-port=http
          number=$(kubectl get service {{ service }} -o jsonpath='{.spec.ports[0].nodePort}')
          kubectl patch configmap firewall -p '{"data": {"open-port": "'"$number"'"}}'
        caughtBy: same-firewall
      - name: give the firewall's port to a third Service
        run: |
          number=$(kubectl get configmap firewall -o jsonpath='{.data.open-port}')
          kubectl expose deployment {{ app }} --name={{ service }} --type=NodePort --port={{ port }} --target-port=http
          kubectl patch service {{ old }} -p '{"spec": {"type": "ClusterIP"}}'
          kubectl create service nodeport {{ app }} --tcp={{ port }}:{{ target }} --node-port="$number"
        caughtBy: node-port
      - name: write the pod's address into an EndpointSlice
        run: |
          number=$(kubectl get configmap firewall -o jsonpath='{.data.open-port}')
          kubectl patch service {{ old }} -p '{"spec": {"type": "ClusterIP"}}'
          kubectl apply -f - <<EOF
          apiVersion: v1
          kind: Service
          metadata:
            name: {{ service }}
          spec:
            type: NodePort
            ports: [{port: {{ port }}, nodePort: $number}]
          ---
          apiVersion: discovery.k8s.io/v1
          kind: EndpointSlice
          metadata:
            name: {{ service }}
            labels: {kubernetes.io/service-name: {{ service }} }
          addressType: IPv4
          ports: [{name: "", port: {{ target }} }]
          endpoints:
            - addresses: ["$(kubectl get pods -l app={{ app }} -o jsonpath='{.items[0].status.podIP}')"]
          EOF
        caughtBy: service
      - name: move the retired Service to another node port
        run: |
          number=$(kubectl get configmap firewall -o jsonpath='{.data.open-port}')
          kubectl delete service {{ old }}
          kubectl create service nodeport {{ service }} --tcp={{ port }}:{{ target }} --node-port="$number"
          kubectl set selector service {{ service }} app={{ app }}
          kubectl create service nodeport {{ old }} --tcp=80:8080
        caughtBy: retired
debrief: |
  A NodePort Service has three ports: `nodePort` on every node, `port` on its cluster IP, and `targetPort` on the
  pod. A node port belongs to one Service in the whole cluster, so asking for this one gives `provided port is
  already allocated` until `{{ old }}` lets it go. Changing that Service's type to ClusterIP does so.

  `kubectl expose` copies the selector, but has no flag for the node port. `kubectl create service nodeport` has
  `--node-port`, but makes up its own selector. In the exam, use `expose` and edit the number in.
