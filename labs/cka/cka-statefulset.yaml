format: 1
title: A second replica needs a disk and a name of its own
domain: workloads
topics: [self-healing, claims]
minutes: 8
docs: https://kubernetes.io/docs/concepts/workloads/controllers/statefulset/
needs: [storage, dns]
vars:
  app: {pick: [logbook, tally, minutes]}
  volume: {pick: [store, state, disk]}
  claim: "{{ volume }}-{{ app }}-0"
  suffix: {pick: [nodes, hosts, set]}
  service: "{{ app }}-{{ suffix }}"
  port: {between: [7100, 7900], step: 100}
  size: {pick: [64, 96, 128]}
  entries: {between: [1000, 9999]}
setup:
  - cka-statefulset.yaml
  - await: [{pods: "deployment/{{ app }}", ready: true}]
  - run: kubectl exec deployment/{{ app }} -- sh -c 'echo {{ entries }} entries >/data/records'
outcome:
  - pods: deployment/{{ app }}
    exec: {command: [cat, /data/records], output: "{{ entries }} entries"}
steps:
  - id: task
    text: |
      The Deployment `{{ app }}` serves the files of one claim. It needs a second replica, with a volume and a DNS name of
      its own. Replace it with a StatefulSet `{{ app }}`.

      - Run two Ready pods with the same image, which serve `/data` on the same port. Delete the Deployment.
      - Mount each pod's own claim at `/data`, from a claim template that asks for {{ size }}Mi, `ReadWriteOnce`.
      - `{{ app }}-0` must take over the existing claim, with its files. Do not replace that claim.
      - Through a headless Service `{{ service }}`, the pods must reach each other as `POD.{{ service }}`.
    checks:
      - id: set
        says: A StatefulSet of two Ready pods, with the same image and port, has replaced the Deployment
        points: 2
        all:
          - {object: "deployment/{{ app }}", absent: true}
          - pods: statefulset/{{ app }}
            count: 2
            ready: true
            fields: {"spec.containers[0].image": {oneOf: ["busybox:1.37", "docker.io/library/busybox:1.37"]}}
            all:
              - connects: {to: "statefulset/{{ app }}", port: "{{ port }}"}
              - says: The pod serves `/data`
                exec: {command: [sh, -c, 'test ! -e /data/records || wget -q -T 4 -O- http://127.0.0.1:{{ port }}/records']}
      - id: template
        says: Each pod mounts its own claim at `/data`, from a template for {{ size }}Mi, ReadWriteOnce
        all:
          - object: statefulset/{{ app }}
            fields:
              "spec.volumeClaimTemplates[*].spec.resources.requests.storage": "{{ size }}Mi"
              "spec.volumeClaimTemplates[*].spec.accessModes[*]": ReadWriteOnce
          - says: The volume at `/data` comes from the template
            object: statefulset/{{ app }}
            fields:
              "spec.template.spec.containers[0].volumeMounts[?(@.mountPath=='/data' || @.mountPath=='/data/') && @.name==$.spec.volumeClaimTemplates[0].metadata.name].name": {set: true}
      - id: data
        says: "`{{ app }}-0` has the existing claim, with its files"
        points: 2
        pods: pod/{{ app }}-0
        fields:
          "spec.volumes[*].persistentVolumeClaim.claimName": {includes: "{{ claim }}"}
          "metadata.ownerReferences[*].kind": StatefulSet
        exec: {command: [cat, /data/records], output: "{{ entries }} entries"}
      - id: names
        says: The pods reach each other by name, through the headless Service `{{ service }}`
        all:
          - {object: "service/{{ service }}", fields: {spec.clusterIP: None}}
          - {object: "statefulset/{{ app }}", fields: {spec.serviceName: "{{ service }}"}}
          - {pods: "service/{{ service }}", count: {atLeast: 2}}
          # DNS may remember a missing name for 30 s.
          - lag: 45s
            pods: pod/{{ app }}-1
            connects: {host: "{{ app }}-0.{{ service }}.{{ namespace }}.svc.cluster.local", port: "{{ port }}"}
    guards:
      - id: same-claim
        says: The existing claim keeps its volume
        unchanged: {object: "persistentvolumeclaim/{{ claim }}", fields: [spec.volumeName]}
    hints:
      - A StatefulSet names each claim `TEMPLATE-POD`, and creates it only if there is none. Look at `kubectl get pvc`.
      - |
        Start from `kubectl get deployment {{ app }} -o yaml`. Change the kind, drop `strategy`, `progressDeadlineSeconds`, `volumes` and `status`, and add
        `serviceName` and a claim template named `{{ volume }}`, which the mount must name too. Before you delete the
        Deployment, `kubectl expose deployment {{ app }} --name={{ service }} --cluster-ip=None --port={{ port }}` makes the Service.
    solutions:
      - name: name the template so that the first claim is the existing one
        run: |
          kubectl expose deployment {{ app }} --name={{ service }} --cluster-ip=None --port={{ port }}
          kubectl delete deployment {{ app }}
          kubectl apply -f - <<END
          apiVersion: apps/v1
          kind: StatefulSet
          metadata:
            name: {{ app }}
          spec:
            serviceName: {{ service }}
            replicas: 2
            selector:
              matchLabels: {app: {{ app }} }
            template:
              metadata:
                labels: {app: {{ app }} }
              spec:
                terminationGracePeriodSeconds: 1
                containers:
                  - name: app
                    image: busybox:1.37
                    command: [httpd, -f, -p, "{{ port }}", -h, /data]
                    volumeMounts:
                      - {name: {{ volume }}, mountPath: /data}
            volumeClaimTemplates:
              - metadata:
                  name: {{ volume }}
                spec:
                  accessModes: [ReadWriteOnce]
                  resources:
                    requests: {storage: {{ size }}Mi}
          END
      - name: start both pods at once, and the Service last
        run: |
          kubectl apply -f - <<END
          apiVersion: apps/v1
          kind: StatefulSet
          metadata:
            name: {{ app }}
          spec:
            serviceName: {{ service }}
            replicas: 2
            podManagementPolicy: Parallel
            selector:
              matchLabels: {app: {{ app }} }
            template:
              metadata:
                labels: {app: {{ app }} }
              spec:
                terminationGracePeriodSeconds: 1
                containers:
                  - name: app
                    image: busybox:1.37
                    command: [httpd, -f, -p, "{{ port }}", -h, /data]
                    volumeMounts:
                      - {name: {{ volume }}, mountPath: /data}
            volumeClaimTemplates:
              - metadata:
                  name: {{ volume }}
                spec:
                  accessModes: [ReadWriteOnce]
                  resources:
                    requests: {storage: {{ size }}Mi}
          END
          kubectl delete deployment {{ app }}
          kubectl create service clusterip {{ service }} --clusterip=None
          kubectl set selector service {{ service }} app={{ app }}
    cheats:
      - name: keep the volume's old name, and start with empty claims
        run: |
          kubectl expose deployment {{ app }} --name={{ service }} --cluster-ip=None --port={{ port }}
          kubectl delete deployment {{ app }}
          kubectl apply -f - <<END
          apiVersion: apps/v1
          kind: StatefulSet
          metadata:
            name: {{ app }}
          spec:
            serviceName: {{ service }}
            replicas: 2
            selector:
              matchLabels: {app: {{ app }} }
            template:
              metadata:
                labels: {app: {{ app }} }
              spec:
                terminationGracePeriodSeconds: 1
                containers:
                  - name: app
                    image: busybox:1.37
                    command: [httpd, -f, -p, "{{ port }}", -h, /data]
                    volumeMounts:
                      - {name: data, mountPath: /data}
            volumeClaimTemplates:
              - metadata:
                  name: data
                spec:
                  accessModes: [ReadWriteOnce]
                  resources:
                    requests: {storage: {{ size }}Mi}
          END
          kubectl rollout status statefulset {{ app }} --timeout=150s
        caughtBy: data
        costs: 2
      - name: clear everything away first
        run: |
          kubectl delete deployment {{ app }}
          kubectl delete pvc {{ claim }}
        caughtBy: same-claim
      - name: only stop the Deployment, ask for M and not Mi, and give the Service an address
        run: |
          kubectl expose deployment {{ app }} --name={{ service }} --port={{ port }}
          kubectl scale deployment {{ app }} --replicas=0
          kubectl apply -f - <<END
          apiVersion: apps/v1
          kind: StatefulSet
          metadata:
            name: {{ app }}
          spec:
            serviceName: {{ service }}
            replicas: 2
            selector:
              matchLabels: {app: {{ app }} }
            template:
              metadata:
                labels: {app: {{ app }} }
              spec:
                terminationGracePeriodSeconds: 1
                containers:
                  - name: app
                    image: busybox:1.37
                    command: [httpd, -f, -p, "{{ port }}", -h, /data]
                    volumeMounts:
                      - {name: {{ volume }}, mountPath: /data}
            volumeClaimTemplates:
              - metadata:
                  name: {{ volume }}
                spec:
                  accessModes: [ReadWriteOnce]
                  resources:
                    requests: {storage: {{ size }}M}
          END
          kubectl rollout status statefulset {{ app }} --timeout=150s
        caughtBy: [set, template, names]
    acceptedMutants:
      - mutant: "bent service/*: ports.*"
        because: The pods are called by name and directly, so the Service's port plays no part.
debrief: |
  A Deployment's pods share every claim that its template names. A StatefulSet gives each pod a number, and a claim
  called `TEMPLATE-SET-NUMBER`. It creates that claim only if none has the name, so the template `{{ volume }}` made
  `{{ app }}-0` take over `{{ claim }}`. By default, the claims outlive the pods and the StatefulSet too.

  The DNS names need both ends: `serviceName` in the StatefulSet, and a headless Service of that name that selects the pods.

  kubectl has no generator for a StatefulSet. Neither `serviceName` nor a claim template can be edited, so in the exam,
  repair a slip there with `kubectl replace --force`, and delete any claims that it made.
