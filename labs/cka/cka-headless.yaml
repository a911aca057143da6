format: 1
title: A DNS name for each member
domain: networking
topics: [services, pod-connectivity]
minutes: 5
docs: https://kubernetes.io/docs/concepts/services-networking/dns-pod-service/
needs: [dns]
vars:
  app: {pick: [queue, index, journal, registry]}
  suffix: {pick: [peers, members, ring]}
  service: "{{ app }}-{{ suffix }}"
  port_name: {pick: [gossip, sync, raft]}
  port: {between: [7100, 7900], step: 100}
setup: [cka-headless.yaml]
outcome:
  - pods: statefulset/{{ app }}
    count: 2
    running: true
steps:
  - id: task
    text: |
      The two pods of the StatefulSet `{{ app }}` must be able to call each other by name, as
      `POD.SERVICE.NAMESPACE.svc.cluster.local`. The Service that the StatefulSet expects is missing.

      - Create it as a headless Service that selects both pods.
      - Give it a TCP port {{ port }} named `{{ port_name }}`.
      - The names must resolve even while the pods are not Ready, as is the case now.

      Do not change the StatefulSet. Its pods do not have to become Ready. Endpoints that are written by
      hand do not count.
    checks:
      - id: headless
        says: The Service that the StatefulSet expects is headless, and selects both pods
        points: 2
        conceal: true
        all:
          - object: service/{{ service }}
            fields: {spec.clusterIP: None}
          - pods: service/{{ service }}
            count: {atLeast: 2}
      - id: port
        says: It has the TCP port {{ port }}, named `{{ port_name }}`
        conceal: true
        object: service/{{ service }}
        fields:
          "spec.ports[?@.name=='{{ port_name }}'].port": "{{ port }}"
          "spec.ports[?@.name=='{{ port_name }}'].protocol": TCP
      - id: names
        says: The Service gives the pods that it selects DNS names, Ready or not
        points: 3
        conceal: true
        # Hand-written endpoints, or pods marked Ready by hand, would give the names too, until a pod is replaced.
        all:
          - object: service/{{ service }}
            fields: {spec.publishNotReadyAddresses: true}
          - pods: service/{{ service }}
            count: {atLeast: 2}
        any:
          - pods: pod/{{ app }}-0
            connects:
              host: "{{ app }}-1.{{ service }}.{{ namespace }}.svc.cluster.local"
              port: "{{ port }}"
              path: /
              body: member {{ app }}-1
          # DNS may remember a missing name for 30 s, so the records that it answers from count too.
          - object: endpointslices -l kubernetes.io/service-name={{ service }},endpointslice.kubernetes.io/managed-by=endpointslice-controller.k8s.io
            match: any
            fields:
              "endpoints[?@.hostname=='{{ app }}-0'].conditions.ready": true
              "endpoints[?@.hostname=='{{ app }}-1'].conditions.ready": true
    guards:
      - id: same-set
        says: The StatefulSet is unchanged
        unchanged: {object: "statefulset/{{ app }}", fields: [spec.serviceName, spec.replicas, spec.template]}
    hints:
      - The StatefulSet's `serviceName` says what to call the Service. Read `kubectl explain service.spec` for pods that are not Ready.
      - |
        Start from `kubectl create service clusterip {{ service }} --clusterip=None --tcp={{ port }} --dry-run=client -o yaml`.
        Correct the selector and the port's name, and add `publishNotReadyAddresses: true`.
    solutions:
      - name: write the Service
        run: |
          kubectl apply -f - <<END
          apiVersion: v1
          kind: Service
          metadata:
            name: {{ service }}
          spec:
            clusterIP: None
            publishNotReadyAddresses: true
            selector:
              app: {{ app }}
            ports:
              - name: {{ port_name }}
                port: {{ port }}
          END
      - name: generate it, then correct it
        run: |
          kubectl create service clusterip {{ service }} --clusterip=None --tcp={{ port }}
          kubectl patch service {{ service }} --type=merge -p '{"spec": {"publishNotReadyAddresses": true,
            "selector": {"app": "{{ app }}"}, "ports": [{"name": "{{ port_name }}", "port": {{ port }} }]}}'
    cheats:
      - name: publish Ready pods only
        run: |
          kubectl create service clusterip {{ service }} --clusterip=None --tcp={{ port }}
          kubectl set selector service {{ service }} app={{ app }}
        caughtBy: [port, names]
      - name: leave one member, with nobody to call
        run: kubectl scale statefulset {{ app }} --replicas=1
        caughtBy: same-set
      - name: write the endpoints by hand
        run: |
          kubectl create service clusterip {{ service }} --clusterip=None --tcp={{ port }}
          kubectl patch service {{ service }} --type=merge -p '{"spec": {
            "selector": {"app": "{{ app }}"}, "ports": [{"name": "{{ port_name }}", "port": {{ port }} }]}}'
          kubectl apply -f - <<END
          apiVersion: discovery.k8s.io/v1
          kind: EndpointSlice
          metadata:
            name: by-hand
            labels: {kubernetes.io/service-name: "{{ service }}"}
          addressType: IPv4
          ports: [{name: {{ port_name }}, port: {{ port }} }]
          endpoints:
          {%- for member in [0, 1] %}
            - hostname: {{ app }}-{{ member }}
              addresses: ["$(kubectl get pod {{ app }}-{{ member }} -o jsonpath='{.status.podIP}')"]
              conditions: {ready: true}
          {%- endfor %}
          END
        caughtBy: names
      - name: mark the pods Ready by hand
        run: |
          kubectl create service clusterip {{ service }} --clusterip=None --tcp={{ port }}
          kubectl patch service {{ service }} --type=merge -p '{"spec": {
            "selector": {"app": "{{ app }}"}, "ports": [{"name": "{{ port_name }}", "port": {{ port }} }]}}'
          kubectl patch pod {{ app }}-0 {{ app }}-1 --subresource=status \
            -p '{"status": {"conditions": [{"type": "podlab/joined", "status": "True"}]}}'
        caughtBy: names
      - name: a Service with a cluster IP
        run: |
          kubectl create service clusterip {{ service }} --tcp={{ port }}
          kubectl patch service {{ service }} --type=merge -p '{"spec": {"publishNotReadyAddresses": true,
            "selector": {"app": "{{ app }}"}, "ports": [{"name": "{{ port_name }}", "port": {{ port }} }]}}'
        caughtBy: headless
    settle: 3s
    acceptedMutants:
      - mutant: "bent service/*: ports.targetPort is one more"
        because: The pods are called by name and directly, so the target port plays no part.
debrief: |
  A headless Service (`clusterIP: None`) has no address of its own: DNS answers with those of its pods. A StatefulSet
  gives each pod a `hostname`, and a `subdomain` taken from `serviceName`. The name `{{ app }}-1.{{ service }}` exists only
  when a Service with exactly that name selects the pod.

  DNS lists Ready pods only. Members that must meet before they can be Ready would wait for each other for ever,
  which is what `publishNotReadyAddresses` is for.

  `clusterIP` cannot be edited: if you forgot `None`, delete the Service and create it again. DNS may remember a
  missing name for 30 s.
