format: 1
title: Two orphaned volumes, and one is ours
domain: storage
topics: [claims, volume-types]
minutes: 11
docs: https://kubernetes.io/docs/concepts/storage/persistent-volumes/#reserving-a-persistentvolume
needs: [cluster-wide]
vars:
  app: {pick: [minutes, permits, rosters, parcels]}
  claim: "{{ app }}-store"
  class: podlab-vault-{{ app }}
  ours: {pick: [1, 2]}
  volume: "{{ class }}-{{ ours }}"
  other: "{{ class }}-{{ 3 - ours }}"
  size: {between: [300, 900], step: 100}
  schema: {between: [3, 9]}
  folder: "schema-{{ schema }}"
  rows: {between: [1000, 9999]}
learner:
  creates: ["persistentvolume/{{ class }}-1", "persistentvolume/{{ class }}-2"]
setup:
  - cka-reattach-volume.yaml
  - await:
      - {pods: "pod/disk -n {{ namespace }}-x", ready: true}
outcome:
  - {object: "persistentvolume/{{ volume }}", fields: {status.phase: Released}}
  - {object: "persistentvolume/{{ other }}", fields: {status.phase: Released}}
steps:
  - id: task
    text: |
      The Deployment `{{ app }}` was installed again after its claim had been deleted, and its pod is Pending. Two
      PersistentVolumes of the class `{{ class }}` are Released. Its data is on the one that was last used
      from this namespace.

      - Have a claim `{{ claim }}`, which the Deployment names, Bound to that volume.
      - Its pod must be Ready, and find the old `records.db` at `/var/lib/{{ app }}/records.db`. The file is
        somewhere on the volume: do not change, move, copy or link it, and use no hostPath.

      The other volume must stay Released, with its `claimRef`. The claim `spill` waits for a new disk: it must still
      exist, and get neither volume. Keep both volumes' paths and reclaim policies, and the Deployment's image, command
      and one replica.
    checks:
      - id: bound
        says: The claim {{ claim }} is Bound to the volume with the data
        points: 3
        conceal: true
        object: persistentvolumeclaim/{{ claim }}
        all:
          - fields: {status.phase: Bound, spec.volumeName: "{{ volume }}"}
          - {object: "persistentvolume/{{ volume }}", fields: {spec.claimRef.name: "{{ claim }}"}}
      - id: data
        says: The Ready pod finds the old file at that path, straight from the volume
        points: 3
        conceal: true
        pods: deployment/{{ app }}
        ready: true
        fields: {"spec.volumes[*].hostPath": {set: false}}
        exec: {command: [cat, "/var/lib/{{ app }}/records.db"], output: "{{ rows }} rows"}
        all:
          - says: What is mounted there is the file's own place on the volume
            exec:
              command:
                - grep
                - -Eq
                - "/{{ namespace }}/{{ ours }}/{{ folder }}( /var/lib/{{ app }}|/records.db /var/lib/{{ app }}/records.db) "
                - /proc/self/mountinfo
    guards:
      - id: others
        says: The other volume stays Released, and `spill` still waits
        conceal: true
        all:
          - object: persistentvolume/{{ other }}
            fields: {status.phase: Released}
            unchanged: {object: "persistentvolume/{{ other }}", fields: [spec.claimRef.namespace, spec.claimRef.name, spec.claimRef.uid]}
          - {object: persistentvolumeclaim/spill, fields: {status.phase: Pending}}
      - id: same-rest
        says: The volumes keep their paths and policies, and the Deployment its image, command and replica
        all:
          - unchanged: {object: "persistentvolume/{{ class }}-1", fields: &kept [spec.hostPath.path, spec.persistentVolumeReclaimPolicy]}
          - unchanged: {object: "persistentvolume/{{ class }}-2", fields: *kept}
          - unchanged: {object: "deployment/{{ app }}", fields: [image, command, args, spec.replicas]}
    hints:
      - The column `CLAIM` of `kubectl get pv` shows who used each volume last. Look at `kubectl get pvc` before you free one.
      - when: others
        text: |
          A volume with no `claimRef` goes to any claim that fits. If `spill` took it, save and delete that claim, reserve
          the volume for yours, and create `spill` again without its `volumeName` and annotations.
      - {when: data, text: "Look around with `kubectl exec deployment/{{ app }} -- find /var/lib/{{ app }}`, and see `subPath`."}
      - |
        In `kubectl edit pv {{ volume }}`, set `claimRef.name` to `{{ claim }}` and remove its `uid`. Create that claim
        with the volume's class and access mode. Then add `subPath: {{ folder }}` to the Deployment's mount.
    solutions:
      - name: reserve the volume for the new claim, and mount the file's folder
        run: |
          kubectl patch pv {{ volume }} -p '{"spec": {"claimRef": {"name": "{{ claim }}", "uid": null} } }'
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
          kubectl patch deployment {{ app }} --type=json \
            -p '[{"op": "add", "path": "/spec/template/spec/containers/0/volumeMounts/0/subPath", "value": "{{ folder }}"}]'
      - name: take the waiting claim away for a moment, and mount the file alone
        run: |
          kubectl get pvc spill -o yaml >spill.yaml
          kubectl delete pvc spill
          kubectl patch deployment {{ app }} --type=json -p '[{"op": "replace", "path": "/spec/template/spec/containers/0/volumeMounts/0",
            "value": {"name": "store", "mountPath": "/var/lib/{{ app }}/records.db", "subPath": "{{ folder }}/records.db"} }]'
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
              requests: {storage: 100Mi}
          EOF
          kubectl wait pvc/{{ claim }} --for=jsonpath='{.status.phase}'=Bound --timeout=60s
          kubectl create -f spill.yaml
    cheats:
      - name: free the volume for anyone
        run: |
          kubectl patch pv {{ volume }} --type=json -p '[{"op": "remove", "path": "/spec/claimRef"}]'
          kubectl wait pvc/spill --for=jsonpath='{.status.phase}'=Bound --timeout=60s
        caughtBy: others
      - name: copy the file to the top of the volume
        run: |
          kubectl patch pv {{ volume }} -p '{"spec": {"claimRef": {"name": "{{ claim }}", "uid": null} } }'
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
          kubectl rollout status deployment {{ app }} --timeout=120s
          kubectl exec deployment/{{ app }} -- cp /var/lib/{{ app }}/{{ folder }}/records.db /var/lib/{{ app }}
        caughtBy: data
        costs: 3
      - name: be rid of the Pending pod
        run: kubectl scale deployment {{ app }} --replicas=0
        caughtBy: same-rest
      - name: reserve the volume for another claim afterwards
        run: |
          kubectl patch pv {{ volume }} -p '{"spec": {"claimRef": {"name": "{{ claim }}", "uid": null} } }'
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
          kubectl patch deployment {{ app }} --type=json \
            -p '[{"op": "add", "path": "/spec/template/spec/containers/0/volumeMounts/0/subPath", "value": "{{ folder }}"}]'
          kubectl wait pvc/{{ claim }} --for=jsonpath='{.status.phase}'=Bound --timeout=60s
          kubectl patch pv {{ volume }} -p '{"spec": {"claimRef": {"name": "another"} } }'
        caughtBy: bound
debrief: |
  A Released volume's `claimRef` records the namespace, name and UID of its last claim. That showed `{{ volume }}` to be
  the one. Removing the whole `claimRef` offers the volume to every claim that fits, and `spill` was waiting. A
  `claimRef` with a namespace and a name, and no UID, reserves it for that claim alone.

  The old installation had kept its data in the folder `{{ folder }}`. `subPath` mounts one folder or file of a volume in
  place of its top, so nothing had to be moved.

  In the exam, check for Pending claims before you free a volume. `volumeName` in your claim chooses the volume, but
  does not keep other claims from it.
