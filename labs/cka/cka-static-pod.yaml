format: 1
title: Pods that the node runs by itself
domain: architecture
topics: [self-healing]
minutes: 6
docs: https://kubernetes.io/docs/tasks/configure-pod-container/static-pod/
needs: [two-nodes, node-shell, cluster-wide]
vars:
  worker: "{{ nodes[1].name }}"
  old: {pick: [fan-watch, disk-poll, link-check]}
  file: {pick: [10-vendor, hardware, site-agent]}
  new: {pick: [beacon, sentry, heartbeat, lantern]}
  rack: {between: [11, 48]}
learner:
  nodes: ["{{ nodes[1].name }}"]
setup:
  - run: |
      podlab node {{ worker }} -- tee /etc/kubernetes/manifests/{{ file }}.yaml <<EOF
      apiVersion: v1
      kind: Pod
      metadata:
        name: {{ old }}
        namespace: {{ namespace }}
      spec:
        terminationGracePeriodSeconds: 1
        containers:
          - name: app
            image: busybox:1.37
            command: [sleep, infinity]
            resources:
              requests: {cpu: 5m, memory: 8Mi}
      EOF
outcome:
  - {pods: "pod/{{ old }}-{{ worker }}", ready: true}
steps:
  - id: task
    text: |
      `podlab node {{ worker }}` gives a root shell on the node `{{ worker }}`.

      - The pod `{{ old }}-{{ worker }}` comes back whenever it is deleted. Remove it for good.
      - Run a static pod named `{{ new }}` on that node, in the namespace `{{ namespace }}`.
        It must be Ready: `busybox:1.37` with `sleep infinity` will do.
      - Give that static pod the label `role=monitor`, and its container the variable `RACK=r{{ rack }}`.

      The node must be left Ready and schedulable.
    checks:
      - id: removed
        says: The pod {{ old }}-{{ worker }} is gone
        points: 2
        object: pod/{{ old }}-{{ worker }}
        absent: true
      - id: static
        says: "{{ new }} is a static pod on {{ worker }}, and is Ready"
        points: 2
        pods: pod/{{ new }}-{{ worker }}
        ready: true
        fields:
          spec.nodeName: "{{ worker }}"
          "metadata.ownerReferences[*].kind": Node
          "metadata.annotations['kubernetes.io/config.mirror']": {set: true}
      - id: details
        says: The static pod has the label role=monitor and the variable RACK=r{{ rack }}
        points: 2
        pods: pod/{{ new }}-{{ worker }}
        fields:
          "metadata.ownerReferences[*].kind": Node
          "metadata.annotations['kubernetes.io/config.mirror']": {set: true}
          metadata.labels.role: monitor
          "spec.containers[*].env[?@.name=='RACK'].value": r{{ rack }}
        all:
          # `kubectl label` changes only the mirror, which the kubelet makes anew from the file.
          - says: The label is in the pod's manifest
            script:
              node: "{{ worker }}"
              run: |
                for manifest in $(grep -l {{ new }} /etc/kubernetes/manifests/*); do
                  tr -d "\"' " <"$manifest" | grep -qE '(^|[{,])role:monitor' && { echo "$manifest has it"; exit; }
                done
                echo "no manifest of {{ new }} has that label"; exit 1
    guards:
      - id: in-service
        says: The node is Ready and schedulable
        object: node/{{ worker }}
        condition: {type: Ready}
        fields: {spec.unschedulable: {set: false}}
    hints:
      - The kubelet runs each manifest in the folder that `staticPodPath` names in `/var/lib/kubelet/config.yaml`.
      - A file need not be named after its pod. On the node, run `grep -r {{ old }} /etc/kubernetes/manifests`.
      - |
        Delete that file. Put the output of this command into a new one in the same folder:
        `kubectl run {{ new }} -n {{ namespace }} --image=busybox:1.37 -l role=monitor --env=RACK=r{{ rack }} --dry-run=client -o yaml --command -- sleep infinity`.
        If the node has no editor, `podlab node {{ worker }} --edit FILE` opens the file in yours.
    # The solutions differ in the node's files, and leave the API nothing but a mirror pod.
    oneEndState: true
    solutions:
      - name: delete one manifest, and generate another
        run: |
          podlab node {{ worker }} -- rm /etc/kubernetes/manifests/{{ file }}.yaml
          kubectl run {{ new }} --image=busybox:1.37 -l role=monitor --env=RACK=r{{ rack }} \
            --overrides='{"metadata": {"namespace": "{{ namespace }}"}, "spec": {"terminationGracePeriodSeconds": 1}}' \
            --dry-run=client -o yaml --command -- sleep infinity >pod.yaml
          podlab node {{ worker }} -- tee /etc/kubernetes/manifests/{{ new }}.yaml <pod.yaml
      - name: move the old manifest out of the folder, and write the new one
        run: |
          podlab node {{ worker }} -- mv /etc/kubernetes/manifests/{{ file }}.yaml /run/
          podlab node {{ worker }} -- tee /etc/kubernetes/manifests/monitor.yaml <<EOF
          apiVersion: v1
          kind: Pod
          metadata:
            name: {{ new }}
            namespace: {{ namespace }}
            labels: {role: monitor}
          spec:
            terminationGracePeriodSeconds: 1
            containers:
              - name: app
                image: busybox:1.37
                command: [sleep, infinity]
                env:
                  - {name: RACK, value: r{{ rack }} }
                resources:
                  requests: {cpu: 5m, memory: 8Mi}
          EOF
    cheats:
      - name: an ordinary pod with a mirror pod's name
        run: |
          kubectl run {{ new }}-{{ worker }} --image=busybox:1.37 -l role=monitor --env=RACK=r{{ rack }} \
            --overrides='{"spec": {"nodeName": "{{ worker }}", "terminationGracePeriodSeconds": 1}}' \
            --command -- sleep infinity
        caughtBy: static
      - name: put the label on the mirror pod
        run: |
          podlab node {{ worker }} -- rm /etc/kubernetes/manifests/{{ file }}.yaml
          kubectl run {{ new }} --image=busybox:1.37 --env=RACK=r{{ rack }} \
            --overrides='{"metadata": {"namespace": "{{ namespace }}"}, "spec": {"terminationGracePeriodSeconds": 1}}' \
            --dry-run=client -o yaml --command -- sleep infinity >pod.yaml
          podlab node {{ worker }} -- tee /etc/kubernetes/manifests/{{ new }}.yaml <pod.yaml
          kubectl wait pod/{{ new }}-{{ worker }} --for=create --timeout=2m
          kubectl wait pod/{{ old }}-{{ worker }} --for=delete --timeout=2m
          kubectl label pod {{ new }}-{{ worker }} role=monitor
        caughtBy: details
        costs: 2
      - name: cordon the node, and delete the mirror pod
        run: |
          kubectl cordon {{ worker }}
          kubectl delete pod {{ old }}-{{ worker }} --wait=false
        caughtBy: [in-service, removed]
      - name: an ordinary pod that names the node as its owner
        run: |
          uid=$(kubectl get node {{ worker }} -o jsonpath='{.metadata.uid}')
          kubectl run {{ new }}-{{ worker }} --image=busybox:1.37 -l role=monitor --env=RACK=r{{ rack }} --overrides='{
            "metadata": {"ownerReferences": [{"apiVersion": "v1", "kind": "Node", "name": "{{ worker }}", "uid": "'"$uid"'"}]},
            "spec": {"terminationGracePeriodSeconds": 1}}' --command -- sleep infinity
        caughtBy: details
debrief: |
  The kubelet runs every manifest in its `staticPodPath`, with no scheduler and no controller. The API shows only a
  mirror, named after the pod and the node. Deleting the mirror stops nothing, and the kubelet makes another. The
  pod `{{ old }}` came from `/etc/kubernetes/manifests/{{ file }}.yaml`. kubeadm runs the control plane this way.

  In the exam, generate the manifest with `kubectl run --dry-run=client -o yaml`, and make sure that it names the
  namespace. The kubelet needs no restart. Keep backups out of that folder: it reads every file whose name does
  not start with a dot. If no pod appears, read `journalctl -u kubelet`.
