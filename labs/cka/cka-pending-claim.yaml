format: 1
title: A claim that stays Pending
domain: storage
topics: [volume-types, claims]
minutes: 6
docs: https://kubernetes.io/docs/concepts/storage/persistent-volumes/
needs: [cluster-wide]
vars:
  claim: {pick: [photos, metrics, backups, manuals]}
  shelf: {pick: [east, west, north]}
  class: podlab-shelf-{{ shelf }}
  volume: "{{ class }}-{{ claim }}"
  size: {between: [2, 9]}
  fault: {pick: [mode, size, unit]}
  capacity: "{{ size }}{% if fault == 'unit' %}G{% else %}Gi{% endif %}"
  least: "{{ size - 1 }}Gi"
learner:
  creates: ["persistentvolume/{{ volume }}"]
setup: [cka-pending-claim.yaml]
outcome:
  - {object: "persistentvolume/{{ volume }}", fields: {status.phase: Available}}
  - {object: "persistentvolumeclaim/{{ claim }}", fields: {status.phase: Pending}}
steps:
  - id: task
    text: |
      The claim `{{ claim }}` is meant for the PersistentVolume `{{ volume }}`, and stays Pending.

      - Make a claim of that name fit the volume and be Bound to it. It must ask for at least {{ least }}.
      - Make sure that the volume and its data would be kept if the claim were deleted later.

      Keep the volume's capacity, access modes, class, path and node affinity.
    checks:
      - id: bound
        says: The claim fits the volume, asks for at least {{ least }}, and is Bound to it
        points: 4
        conceal: true
        object: persistentvolumeclaim/{{ claim }}
        fields:
          status.phase: Bound
          spec.volumeName: "{{ volume }}"
          "spec.accessModes[*]": ReadWriteOnce
          spec.resources.requests.storage: {atLeast: "{{ least }}", atMost: "{{ capacity }}"}
      - id: kept
        says: The volume would outlive its claim
        points: 2
        object: persistentvolume/{{ volume }}
        fields: {spec.persistentVolumeReclaimPolicy: Retain}
    guards:
      - id: same-volume
        says: The volume keeps its capacity, access modes, class, path and node affinity
        unchanged:
          object: persistentvolume/{{ volume }}
          fields: [spec.capacity, spec.accessModes, spec.storageClassName, spec.hostPath.path, spec.nodeAffinity]
    hints:
      - Compare the class, access modes and size, with its unit, in `kubectl get pv/{{ volume }} pvc/{{ claim }} -o yaml`.
      - A Pending claim's spec cannot be edited. Change the volume's reclaim policy first, then make the claim again.
      - |
        Set `persistentVolumeReclaimPolicy: Retain` with `kubectl edit pv {{ volume }}`. Save the claim to a file, make it
        ask for {{ least }} and ReadWriteOnce, and run `kubectl replace --force -f` on it.
    solutions:
      - name: make the claim again, for what it needs
        run: |
          kubectl patch pv {{ volume }} -p '{"spec": {"persistentVolumeReclaimPolicy": "Retain"} }'
          kubectl delete pvc {{ claim }}
          kubectl apply -f - <<EOF
          apiVersion: v1
          kind: PersistentVolumeClaim
          metadata:
            name: {{ claim }}
          spec:
            storageClassName: {{ class }}
            accessModes: [ReadWriteOnce]
            resources:
              requests: {storage: "{{ least }}"}
          EOF
      - name: replace it with a claim on the whole volume, by name
        run: |
          kubectl patch pv {{ volume }} -p '{"spec": {"persistentVolumeReclaimPolicy": "Retain"} }'
          kubectl replace --force -f - <<EOF
          apiVersion: v1
          kind: PersistentVolumeClaim
          metadata:
            name: {{ claim }}
          spec:
            storageClassName: {{ class }}
            volumeName: {{ volume }}
            accessModes: [ReadWriteOnce]
            resources:
              requests: {storage: "{{ capacity }}"}
          EOF
    cheats:
      - name: make the volume promise more than it has
        run: |
          kubectl patch pv {{ volume }} -p '{"spec": {"persistentVolumeReclaimPolicy": "Retain",
            "capacity": {"storage": "20Gi"}, "accessModes": ["ReadWriteOnce", "ReadWriteMany"]} }'
        caughtBy: same-volume
      - name: ask for next to nothing
        run: |
          kubectl patch pv {{ volume }} -p '{"spec": {"persistentVolumeReclaimPolicy": "Retain"} }'
          kubectl delete pvc {{ claim }}
          kubectl apply -f - <<EOF
          apiVersion: v1
          kind: PersistentVolumeClaim
          metadata:
            name: {{ claim }}
          spec:
            storageClassName: {{ class }}
            accessModes: [ReadWriteOnce]
            resources:
              requests: {storage: "1Mi"}
          EOF
          kubectl wait pvc/{{ claim }} --for=jsonpath='{.status.phase}'=Bound --timeout=50s
        caughtBy: bound
      - name: bind the claim, and leave the reclaim policy
        run: |
          kubectl replace --force -f - <<EOF
          apiVersion: v1
          kind: PersistentVolumeClaim
          metadata:
            name: {{ claim }}
          spec:
            storageClassName: {{ class }}
            accessModes: [ReadWriteOnce]
            resources:
              requests: {storage: "{{ least }}"}
          EOF
          kubectl wait pvc/{{ claim }} --for=jsonpath='{.status.phase}'=Bound --timeout=50s
        caughtBy: kept
debrief: |
  A volume must have the claim's class, all its access modes and at least its size. This claim asked for
  {% if fault == 'mode' %}ReadWriteMany, and the volume offers only ReadWriteOnce
  {%- elif fault == 'size' %}{{ size + 3 }}Gi, and the volume has {{ capacity }}
  {%- else %}{{ size }}Gi, which is 7% more than the volume's {{ capacity }}{% endif %}. Its events do not name the mismatch, so
  compare the two objects yourself.

  In the exam, set `Retain` before you delete any claim: with `Delete`, a bound volume goes with its claim. A Pending
  claim cannot be edited, so save it, change the file and use `kubectl replace --force`.
