format: 1
title: The data is still out there
domain: storage
topics: [volume-types, claims]
minutes: 8
docs: https://kubernetes.io/docs/concepts/storage/persistent-volumes/
needs: [cluster-wide]
vars:
  app: {pick: [wiki, library, recipes, timesheets]}
  claim: "{{ app }}-data"
  class: podlab-kept-{{ app }}
  disk: {between: [11, 49]}
  volume: "{{ class }}-{{ disk }}"
  size: {between: [200, 800], step: 100}
  file: {pick: [index.db, entries.txt, state.dat]}
  entries: {between: [1000, 9999]}
  record: "{{ entries }} entries saved"
learner:
  creates: ["persistentvolume/{{ volume }}"]
setup:
  - cka-retained-data.yaml
  - await:
      - {pods: "pod/disk -n {{ namespace }}-x", ready: true}
outcome:
  - {object: "persistentvolume/{{ volume }}", fields: {status.phase: Released}}
steps:
  - id: task
    text: |
      The claim of the Deployment `{{ app }}` was deleted by mistake. The Deployment was given an emptyDir in its
      place, and then stopped. Its file `{{ file }}` is still on the PersistentVolume `{{ volume }}`.

      - Have a claim named `{{ claim }}` Bound to that volume.
      - Replace the emptyDir with that claim, add no hostPath, and run one Ready replica.
      - The pod must find the old file, unchanged, at `/srv/{{ app }}/{{ file }}`.

      Keep the volume's path, node affinity and reclaim policy, and the Deployment's image and command.
    checks:
      - id: bound
        says: The claim is Bound to {{ volume }}
        points: 2
        object: persistentvolumeclaim/{{ claim }}
        fields: {status.phase: Bound, spec.volumeName: "{{ volume }}"}
      # Only `bound` goes by the claim's name, so that a wrong one costs its points once.
      - id: uses-claim
        says: One Ready pod has a claim in place of the emptyDir
        points: 2
        pods: deployment/{{ app }}
        count: 1
        ready: true
        fields:
          "spec.volumes[*].persistentVolumeClaim": {set: true}
          "spec.volumes[*].emptyDir": {set: false}
      - id: data
        says: The pod reads the old file through the claim
        points: 2
        conceal: true
        pods: deployment/{{ app }}
        exec: {command: [cat, "/srv/{{ app }}/{{ file }}"], output: "{{ record }}"}
        fields: {"spec.volumes[*].hostPath": {set: false}}
        all:
          - says: The file's folder is the volume's, and not a copy
            exec: {command: [grep, -q, "/{{ namespace }}/data[^ ]* /srv", /proc/self/mountinfo]}
    guards:
      - id: same-volume
        says: The volume keeps its path, node affinity and reclaim policy, and the Deployment its image and command
        all:
          - unchanged:
              object: persistentvolume/{{ volume }}
              fields: [spec.hostPath.path, spec.nodeAffinity, spec.persistentVolumeReclaimPolicy]
          - unchanged: {object: "deployment/{{ app }}", fields: [image, command, args]}
    hints:
      - Read the status and `claimRef` in `kubectl get pv {{ volume }} -o yaml`.
      - A Released volume still names the old claim by its UID, so a new claim of the same name does not get it.
      - |
        Remove `claimRef` with `kubectl edit pv {{ volume }}`. Create a claim with the volume's class, size and access mode.
        In `kubectl edit deployment {{ app }}`, put `persistentVolumeClaim: {claimName: {{ claim }} }` in place of
        `emptyDir`, and set `replicas: 1`.
    solutions:
      - name: make the volume Available, and claim it
        run: |
          kubectl patch pv {{ volume }} --type=json -p '[{"op": "remove", "path": "/spec/claimRef"}]'
          kubectl apply -f - <<EOF
          apiVersion: v1
          kind: PersistentVolumeClaim
          metadata:
            name: {{ claim }}
          spec:
            storageClassName: {{ class }}
            volumeName: {{ volume }}
            accessModes: [ReadWriteOnce]
            resources:
              requests: {storage: "{{ size }}Mi"}
          EOF
          kubectl patch deployment {{ app }} --type=merge -p '{"spec": {"replicas": 1, "template": {"spec": {
            "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "{{ claim }}"} }]} } } }'
      - name: keep the volume reserved for the claim's name
        run: |
          kubectl patch pv {{ volume }} --type=json -p '[{"op": "remove", "path": "/spec/claimRef/uid"}]'
          kubectl apply -f - <<EOF
          apiVersion: v1
          kind: PersistentVolumeClaim
          metadata:
            name: {{ claim }}
          spec:
            storageClassName: {{ class }}
            accessModes: [ReadWriteOnce]
            resources:
              requests: {storage: "100Mi"}
          EOF
          kubectl patch deployment {{ app }} --type=merge -p '{"spec": {"replicas": 1, "template": {"spec": {
            "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "{{ claim }}"} }]} } } }'
    cheats:
      - name: mount the node's folder directly
        run: |
          kubectl patch deployment {{ app }} --type=merge -p '{"spec": {"replicas": 1, "template": {"spec": {
            "nodeSelector": {"kubernetes.io/hostname": "{{ node.name }}"},
            "volumes": [{"name": "data", "hostPath": {"path": "/tmp/{{ namespace }}/data"} }]} } } }'
        caughtBy: [data, uses-claim]
      - name: start again with an empty volume of the same name
        run: |
          kubectl delete pv {{ volume }}
          kubectl apply -f - <<EOF
          apiVersion: v1
          kind: PersistentVolume
          metadata:
            name: {{ volume }}
          spec:
            storageClassName: {{ class }}
            capacity: {storage: "{{ size }}Mi"}
            accessModes: [ReadWriteOnce]
            persistentVolumeReclaimPolicy: Retain
            hostPath: {path: "/tmp/{{ namespace }}/empty", type: DirectoryOrCreate}
            nodeAffinity:
              required:
                nodeSelectorTerms:
                  - matchExpressions:
                      - {key: kubernetes.io/hostname, operator: In, values: ["{{ node.name }}"]}
          EOF
        caughtBy: same-volume
      - name: mount the claim elsewhere, and copy the file over
        run: |
          kubectl patch pv {{ volume }} --type=json -p '[{"op": "remove", "path": "/spec/claimRef"}]'
          kubectl apply -f - <<EOF
          apiVersion: v1
          kind: PersistentVolumeClaim
          metadata:
            name: {{ claim }}
          spec:
            storageClassName: {{ class }}
            accessModes: [ReadWriteOnce]
            resources:
              requests: {storage: "{{ size }}Mi"}
          EOF
          kubectl patch deployment {{ app }} --type=json -p '[
            {"op": "replace", "path": "/spec/replicas", "value": 1},
            {"op": "replace", "path": "/spec/template/spec/containers/0/volumeMounts/0/mountPath", "value": "/mnt"},
            {"op": "replace", "path": "/spec/template/spec/volumes/0",
             "value": {"name": "data", "persistentVolumeClaim": {"claimName": "{{ claim }}"} } }]'
          kubectl rollout status deployment {{ app }} --timeout=120s
          kubectl exec deployment/{{ app }} -- sh -c 'mkdir -p /srv/{{ app }} && cp /mnt/{{ file }} /srv/{{ app }}'
        caughtBy: data
        costs: 2
      - name: give the claim another name
        run: |
          kubectl patch pv {{ volume }} --type=json -p '[{"op": "remove", "path": "/spec/claimRef"}]'
          kubectl apply -f - <<EOF
          apiVersion: v1
          kind: PersistentVolumeClaim
          metadata:
            name: data
          spec:
            storageClassName: {{ class }}
            accessModes: [ReadWriteOnce]
            resources:
              requests: {storage: "{{ size }}Mi"}
          EOF
          kubectl patch deployment {{ app }} --type=merge -p '{"spec": {"replicas": 1, "template": {"spec": {
            "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"} }]} } } }'
          kubectl rollout status deployment {{ app }} --timeout=120s
        caughtBy: bound
        costs: 2
debrief: |
  With `Retain`, deleting a claim leaves the volume Released: its data is intact, and its `claimRef` still holds the
  old claim's UID, so nothing binds to it. Removing `claimRef` makes it Available to any claim. Removing only the UID
  keeps it reserved for a claim of that name. An emptyDir, by contrast, goes with its pod.

  In the exam, read the class, size and access mode from `kubectl get pv`, and set `volumeName` in the claim, so that
  a default class cannot hand you a new, empty volume. Confirm with `kubectl exec` that the file is there.
