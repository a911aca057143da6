format: 1
title: An agent on every node
domain: workloads
topics: [self-healing, scheduling]
minutes: 7
docs: https://kubernetes.io/docs/concepts/workloads/controllers/daemonset/
needs: [two-nodes, cluster-wide]
vars:
  agent: {pick: [disk-watch, log-shipper, clock-check, net-probe]}
  pool: {pick: [batch, gpu, edge, archive]}
  variable: {pick: [NODE_NAME, HOST_NODE, RUNS_ON]}
  cpu: {between: [5, 12]}
nodes:
  - name: "{{ nodes[1].name }}"
    taints: ["podlab/agent-pool={{ pool }}:NoSchedule"]
learner:
  nodeTaints: [podlab/agent-pool]
steps:
  - id: task
    text: |
      Create a DaemonSet `{{ agent }}` with one `busybox:1.37` container, kept running by any command.

      - It must have a pod that stays Ready on `{{ node.name }}`, and one on `{{ nodes[1].name }}`.
      - Its pods must tolerate, by its key, the taint that would keep them off one of these nodes.
      - The variable `{{ variable }}` must hold the name of the pod's own node, from the downward API.
      - The container must request {{ cpu }}m of CPU.

      That taint must stay as it is.
    checks:
      - id: first
        says: A pod with one busybox:1.37 container stays Ready on {{ node.name }}, as does any on {{ nodes[1].name }}
        points: 2
        pods: daemonset/{{ agent }}
        all:
          - match: any
            placement: {node: "{{ node.name }}"}
            ready: true
            fields:
              "spec.containers[0].image": {matches: '(^|/)busybox:1\.37$'}
              "spec.containers[1].name": {set: false}
          # Readiness is judged here alone, so that a container that does not run costs its points once.
          - not: {fields: {spec.nodeName: "{{ nodes[1].name }}"}, ready: false}
        holds: 5s
      # Lifting the taint for a moment would place the pod too, and NoSchedule would then leave it there.
      - id: second
        says: A pod is on {{ nodes[1].name }}, and tolerates its taint by the key
        points: 2
        conceal: true
        pods: daemonset/{{ agent }}
        match: any
        placement: {node: "{{ nodes[1].name }}"}
        fields:
          "spec.tolerations[?@.key=='podlab/agent-pool' && (@.operator=='Exists' || @.value=='{{ pool }}') && (@.effect=='NoSchedule' || !@.effect)].key":
            set: true
      - id: variable
        says: "{{ variable }} holds the name of the pod's node"
        pods: daemonset/{{ agent }}
        fields:
          "spec.containers[*].env[?@.name=='{{ variable }}'].valueFrom.fieldRef.fieldPath": spec.nodeName
      - id: request
        says: The container requests {{ cpu }}m of CPU
        pods: daemonset/{{ agent }}
        resources: {requests.cpu: "{{ cpu }}m"}
    guards:
      - id: same-taint
        says: "{{ nodes[1].name }} keeps its taint"
        unchanged: {object: "node/{{ nodes[1].name }}", fields: ["spec.taints[?@.key=='podlab/agent-pool']"]}
    hints:
      - Read `Taints` in `kubectl describe nodes`, and see `kubectl explain pod.spec.containers.env.valueFrom.fieldRef`.
      - when: same-taint
        text: Put it back with `kubectl taint node {{ nodes[1].name }} podlab/agent-pool={{ pool }}:NoSchedule --overwrite`.
      - |
        Start from `kubectl create deployment {{ agent }} --image=busybox:1.37 --dry-run=client -o yaml -- sleep infinity`.
        Change the kind, delete `replicas`, `strategy` and `status`, and add the request, a `fieldRef` to `spec.nodeName`
        and `tolerations: [{key: podlab/agent-pool, operator: Exists}]`.
    solutions:
      - name: tolerate exactly that taint
        run: |
          kubectl apply -f - <<EOF
          apiVersion: apps/v1
          kind: DaemonSet
          metadata:
            name: {{ agent }}
          spec:
            selector:
              matchLabels: {app: "{{ agent }}"}
            template:
              metadata:
                labels: {app: "{{ agent }}"}
              spec:
                terminationGracePeriodSeconds: 1
                tolerations:
                  - {key: podlab/agent-pool, value: "{{ pool }}", effect: NoSchedule}
                containers:
                  - name: agent
                    image: busybox:1.37
                    command: [sleep, infinity]
                    env:
                      - name: {{ variable }}
                        valueFrom:
                          fieldRef: {fieldPath: spec.nodeName}
                    resources:
                      requests: {cpu: "{{ cpu }}m", memory: 8Mi}
          EOF
      - name: tolerate the key, whatever its value
        run: |
          kubectl apply -f - <<EOF
          apiVersion: apps/v1
          kind: DaemonSet
          metadata:
            name: {{ agent }}
          spec:
            selector:
              matchLabels: {app: "{{ agent }}"}
            template:
              metadata:
                labels: {app: "{{ agent }}"}
              spec:
                terminationGracePeriodSeconds: 1
                tolerations:
                  - {key: podlab/agent-pool, operator: Exists}
                containers:
                  - name: agent
                    image: busybox:1.37
                    command: [sleep, infinity]
                    env:
                      - name: {{ variable }}
                        valueFrom:
                          fieldRef: {fieldPath: spec.nodeName}
                    resources:
                      requests: {cpu: "{{ cpu }}m", memory: 8Mi}
          EOF
    cheats:
      - name: remove the taint
        run: kubectl taint node {{ nodes[1].name }} podlab/agent-pool-
        caughtBy: same-taint
      - name: trust a DaemonSet to reach every node
        run: |
          kubectl apply -f - <<EOF
          apiVersion: apps/v1
          kind: DaemonSet
          metadata:
            name: {{ agent }}
          spec:
            selector:
              matchLabels: {app: "{{ agent }}"}
            template:
              metadata:
                labels: {app: "{{ agent }}"}
              spec:
                terminationGracePeriodSeconds: 1
                containers:
                  - name: agent
                    image: busybox:1.37
                    command: [sleep, infinity]
                    env:
                      - name: {{ variable }}
                        valueFrom:
                          fieldRef: {fieldPath: spec.nodeName}
                    resources:
                      requests: {cpu: "{{ cpu }}m", memory: 8Mi}
          EOF
        caughtBy: second
      - name: forget the command
        run: |
          kubectl apply -f - <<EOF
          apiVersion: apps/v1
          kind: DaemonSet
          metadata:
            name: {{ agent }}
          spec:
            selector:
              matchLabels: {app: "{{ agent }}"}
            template:
              metadata:
                labels: {app: "{{ agent }}"}
              spec:
                terminationGracePeriodSeconds: 1
                tolerations:
                  - {key: podlab/agent-pool, operator: Exists}
                containers:
                  - name: agent
                    image: busybox:1.37
                    env:
                      - name: {{ variable }}
                        valueFrom:
                          fieldRef: {fieldPath: spec.nodeName}
                    resources:
                      requests: {cpu: "{{ cpu }}m", memory: 8Mi}
          EOF
        caughtBy: first
        costs: 2
      - name: the pod's name for the node's, and ten times the CPU
        run: |
          kubectl apply -f - <<EOF
          apiVersion: apps/v1
          kind: DaemonSet
          metadata:
            name: {{ agent }}
          spec:
            selector:
              matchLabels: {app: "{{ agent }}"}
            template:
              metadata:
                labels: {app: "{{ agent }}"}
              spec:
                terminationGracePeriodSeconds: 1
                tolerations:
                  - {key: podlab/agent-pool, operator: Exists}
                containers:
                  - name: agent
                    image: busybox:1.37
                    command: [sleep, infinity]
                    env:
                      - name: {{ variable }}
                        valueFrom:
                          fieldRef: {fieldPath: metadata.name}
                    resources:
                      requests: {cpu: "{{ cpu * 10 }}m", memory: 8Mi}
          EOF
        caughtBy: [variable, request]
debrief: |
  A DaemonSet makes one pod for each node that its template can run on. It adds tolerations for Kubernetes' own
  taints, such as a cordon or memory pressure, and for no others. A node with another `NoSchedule` taint is left out
  of `DESIRED`, so there is no Pending pod to warn you.

  `kubectl create` has no generator for it. In the exam, generate a Deployment, change the kind, and delete
  `replicas`, `strategy` and `status`. Then compare `kubectl get pods -o wide` with the list of nodes.
