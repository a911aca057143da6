format: 1
title: An address that stays pending
domain: networking
topics: [services]
minutes: 7
docs: https://kubernetes.io/docs/concepts/services-networking/service/#loadbalancer
# Two copies at once would claim the same node port.
needs: [alone]
vars:
  app: {pick: [payroll, expenses, roster]}
  service: "{{ app }}-outside"
  # No cloud's controller takes a Service of these classes, so none makes a balancer that costs money.
  class: {pick: [example.com/rack, example.net/appliance]}
  port: {pick: [80, 81, 8000]}
  target: {between: [8010, 8090], step: 10}
  # The API server hands out the lowest 86 node ports last, so another task does not get this one by chance.
  nodePort: {between: [30011, 30079]}
  office: {pick: [192.0.2.0/24, 198.51.100.0/24, 203.0.113.0/25]}
setup: [cka-load-balancer.yaml]
outcome:
  - {pods: "deployment/{{ app }}", ready: true}
steps:
  - id: task
    text: |
      A load balancer is being installed for this cluster. Prepare a Service `{{ service }}` for it. Its controller does not
      run yet, so the external address will stay `<pending>`.

      - Give it the type LoadBalancer, and the load balancer class `{{ class }}`.
      - It must select the pods of the Deployment `{{ app }}`, and its port {{ port }} must reach them.
      - The balancer will forward that port to port {{ nodePort }} of the nodes, where the pods must answer already.
      - The pods must see the real addresses of outside clients, so no node may pass such a request on to another.
      - The balancer is to admit clients from `{{ office }}` only.

      Do not change the Deployment's pod template.
    checks:
      - id: type
        says: "`{{ service }}` is a LoadBalancer Service of the class `{{ class }}`"
        object: service/{{ service }}
        fields: {spec.type: LoadBalancer, spec.loadBalancerClass: "{{ class }}"}
      - id: answers
        says: It selects the pods of `{{ app }}`, and its port {{ port }} reaches them
        points: 2
        all:
          - pods: service/{{ service }}
            fields: {metadata.labels.app: "{{ app }}"}
          - pods: deployment/{{ app }}
            connects: {to: "service/{{ service }}", port: "{{ port }}", path: /, body: "{{ app }} is open"}
      - id: node-port
        says: The pods answer on port {{ nodePort }} of the node
        all:
          - object: service/{{ service }}
            fields: {"spec.ports[*].nodePort": {includes: "{{ nodePort }}"}}
          - says: A real request gets the answer
            lag: 15s
            pods: deployment/{{ app }}
            once: [answers]
            connects: {to: "node/{{ node.name }}", port: "{{ nodePort }}", path: /, body: "{{ app }} is open"}
      - id: local
        says: No node passes an outside request on to another
        object: service/{{ service }}
        fields: {spec.externalTrafficPolicy: Local}
      - id: sources
        says: The balancer is to admit `{{ office }}` only
        object: service/{{ service }}
        any:
          - fields: {"spec.loadBalancerSourceRanges[*]": "{{ office }}"}
          - fields:
              spec.loadBalancerSourceRanges: {set: false}
              "metadata.annotations['service.beta.kubernetes.io/load-balancer-source-ranges']": "{{ office }}"
    guards:
      - id: same-pods
        says: The Deployment keeps its pod template
        unchanged: {object: "deployment/{{ app }}", fields: [spec.template]}
    hints:
      - Read `kubectl explain service.spec`. The class cannot be added to a Service that is a LoadBalancer already.
      - |
        Start from `kubectl expose deployment {{ app }} --name={{ service }} --type=LoadBalancer --port={{ port }} --target-port=http --dry-run=client -o yaml`.
        Add `loadBalancerClass`, `loadBalancerSourceRanges`, `externalTrafficPolicy: Local` and the port's `nodePort`, and apply it.
    solutions:
      - name: write the Service
        run: |
          kubectl apply -f - <<END
          apiVersion: v1
          kind: Service
          metadata:
            name: {{ service }}
          spec:
            type: LoadBalancer
            loadBalancerClass: {{ class }}
            loadBalancerSourceRanges: [{{ office }}]
            externalTrafficPolicy: Local
            selector:
              app: {{ app }}
            ports:
              - {port: {{ port }}, targetPort: http, nodePort: {{ nodePort }} }
          END
      - name: expose it inside first, and change the type and the class together
        run: |
          kubectl expose deployment {{ app }} --name={{ service }} --port={{ port }} --target-port={{ target }}
          kubectl patch service {{ service }} -p '{"spec": {"type": "LoadBalancer", "loadBalancerClass": "{{ class }}",
            "externalTrafficPolicy": "Local", "loadBalancerSourceRanges": ["{{ office }}"],
            "ports": [{"port": {{ port }}, "nodePort": {{ nodePort }} }]}}'
    cheats:
      - name: leave out the target port
        run: |
          kubectl apply -f - <<END
          apiVersion: v1
          kind: Service
          metadata:
            name: {{ service }}
          spec:
            type: LoadBalancer
            loadBalancerClass: {{ class }}
            loadBalancerSourceRanges: [{{ office }}]
            externalTrafficPolicy: Local
            selector:
              app: {{ app }}
            ports:
              - {port: {{ port }}, nodePort: {{ nodePort }} }
          END
        caughtBy: answers
        costs: 2
      - name: a NodePort Service, and a pod that is changed to suit
        run: |
          kubectl create service nodeport {{ service }} --tcp={{ port }}:{{ target }} --node-port={{ nodePort }}
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"metadata": {"labels": {"outside": "true"}}}}}'
        caughtBy: same-pods
      - name: another class, any node port, the internal policy, and a second range
        run: |
          kubectl expose deployment {{ app }} --name={{ service }} --port={{ port }} --target-port=http
          kubectl patch service {{ service }} -p '{"spec": {"type": "LoadBalancer",
            "loadBalancerClass": "example.com/internal-vip", "internalTrafficPolicy": "Local",
            "loadBalancerSourceRanges": ["{{ office }}", "10.0.0.0/8"]}}'
        caughtBy: [type, node-port, local, sources]
debrief: |
  A LoadBalancer Service is a NodePort Service, and so a ClusterIP Service, with a request added: that some controller
  make a balancer and write its address into the status. Kubernetes has no such controller itself. Without one the
  address stays `<pending>`, while the cluster IP and the node port work.

  `loadBalancerClass` says which controller is meant. `externalTrafficPolicy: Local` keeps the client's address,
  and a node with no pod of the Service then drops the request. `loadBalancerSourceRanges` guards the balancer's
  address, and not the node port.

  In the exam, do not wait for an address. Test through the node port, with a node's address from `kubectl get nodes -o wide`.
