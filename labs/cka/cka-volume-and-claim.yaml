format: 1
title: A volume, and a claim on it
domain: storage
topics: [claims]
minutes: 7
docs: https://kubernetes.io/docs/concepts/storage/persistent-volumes/
needs: [cluster-wide]
vars:
  claim: {pick: [reports, scans, exports, drafts]}
  class: podlab-manual-{{ claim }}
  volume: "{{ class }}-main"
  spare: "{{ class }}-spare"
  mode: {pick: [ReadWriteOnce, ReadWriteMany]}
  size: {between: [2, 6]}
  request: {between: [200, 900], step: 100}
learner:
  creates: ["persistentvolume/{{ volume }}", "persistentvolume/{{ spare }}"]
setup: [cka-volume-and-claim.yaml]
outcome:
  - {object: "persistentvolume/{{ spare }}", fields: {status.phase: Available}}
steps:
  - id: task
    text: |
      Create a PersistentVolume `{{ volume }}`:

      - {{ size }}Gi, {{ mode }} only, of the class `{{ class }}`, with the reclaim policy Retain
      - the hostPath `/tmp/{{ namespace }}/main`
      - usable only on the node whose label `kubernetes.io/hostname` is `{{ node.name }}`

      Create a claim `{{ claim }}` for {{ request }}Mi, with the same class and access mode. It must be Bound to your
      volume. `{{ spare }}` would suit the claim too, and must stay Available and unchanged.
    checks:
      - id: volume
        says: The volume has the stated size, access mode, class, reclaim policy and path
        points: 2
        object: persistentvolume/{{ volume }}
        fields:
          spec.capacity.storage: "{{ size }}Gi"
          "spec.accessModes[*]": "{{ mode }}"
          spec.storageClassName: "{{ class }}"
          spec.persistentVolumeReclaimPolicy: Retain
          spec.hostPath.path: {matches: "^/tmp/{{ namespace }}/main/?$"}
      - id: node
        says: The volume is usable only on {{ node.name }}
        object: persistentvolume/{{ volume }}
        fields:
          "spec.nodeAffinity.required.nodeSelectorTerms[*].matchExpressions[?@.key=='kubernetes.io/hostname' && @.operator=='In'].values[*]":
            text: "{{ node.name }}"
          # Terms are alternatives, so one that does not name the node lets others in.
          "spec.nodeAffinity.required.nodeSelectorTerms[?!@.matchExpressions[?@.key=='kubernetes.io/hostname' && @.operator=='In']]":
            set: false
      - id: claim
        says: The claim asks for {{ request }}Mi, with the volume's class and access mode
        object: persistentvolumeclaim/{{ claim }}
        fields: {spec.resources.requests.storage: "{{ request }}Mi"}
        any:
          - fields: &classAndMode {"spec.accessModes[*]": "{{ mode }}", spec.storageClassName: "{{ class }}"}
          # A claim that copies the volume's slip is no second slip.
          - says: It is Bound to a volume that has another class or access mode
            all:
              - fields: {status.phase: Bound, spec.volumeName: "{{ volume }}"}
              - {object: "persistentvolume/{{ volume }}", not: {fields: *classAndMode}}
      - id: bound
        says: The claim is Bound to {{ volume }}
        points: 2
        object: persistentvolumeclaim/{{ claim }}
        fields: {status.phase: Bound, spec.volumeName: "{{ volume }}"}
    guards:
      - id: spare
        says: "{{ spare }} is Available and unchanged"
        all:
          - {object: "persistentvolume/{{ spare }}", fields: {status.phase: Available}}
          - unchanged: {object: "persistentvolume/{{ spare }}", fields: [spec]}
    hints:
      - "`kubectl get pv {{ spare }} -o yaml` is a model for yours. A claim takes the smallest volume that suits it."
      - when: spare
        text: Delete the claim that took it, then run `kubectl patch pv {{ spare }} --type=json -p '[{"op":"remove","path":"/spec/claimRef"}]'`.
      - "Write both objects to a file, with `volumeName: {{ volume }}` in the claim's spec, and run `kubectl apply -f` on it."
    solutions:
      - name: name the volume in the claim
        run: |
          kubectl apply -f - <<EOF
          apiVersion: v1
          kind: PersistentVolume
          metadata:
            name: {{ volume }}
          spec:
            storageClassName: {{ class }}
            capacity: {storage: "{{ size }}Gi"}
            accessModes: [{{ mode }}]
            persistentVolumeReclaimPolicy: Retain
            hostPath: {path: "/tmp/{{ namespace }}/main", type: DirectoryOrCreate}
            nodeAffinity:
              required:
                nodeSelectorTerms:
                  - matchExpressions:
                      - {key: kubernetes.io/hostname, operator: In, values: ["{{ node.name }}"]}
          ---
          apiVersion: v1
          kind: PersistentVolumeClaim
          metadata:
            name: {{ claim }}
          spec:
            storageClassName: {{ class }}
            volumeName: {{ volume }}
            accessModes: [{{ mode }}]
            resources:
              requests: {storage: "{{ request }}Mi"}
          EOF
      - name: select the volume by a label
        run: |
          kubectl apply -f - <<EOF
          apiVersion: v1
          kind: PersistentVolume
          metadata:
            name: {{ volume }}
            labels: {disk: main}
          spec:
            storageClassName: {{ class }}
            capacity: {storage: "{{ size }}Gi"}
            accessModes: [{{ mode }}]
            persistentVolumeReclaimPolicy: Retain
            hostPath: {path: "/tmp/{{ namespace }}/main", type: DirectoryOrCreate}
            nodeAffinity:
              required:
                nodeSelectorTerms:
                  - matchExpressions:
                      - {key: kubernetes.io/hostname, operator: In, values: ["{{ node.name }}"]}
          ---
          apiVersion: v1
          kind: PersistentVolumeClaim
          metadata:
            name: {{ claim }}
          spec:
            storageClassName: {{ class }}
            selector: {matchLabels: {disk: main} }
            accessModes: [{{ mode }}]
            resources:
              requests: {storage: "{{ request }}Mi"}
          EOF
    cheats:
      - name: let the claim take any volume
        run: |
          kubectl apply -f - <<EOF
          apiVersion: v1
          kind: PersistentVolumeClaim
          metadata:
            name: {{ claim }}
          spec:
            storageClassName: {{ class }}
            accessModes: [{{ mode }}]
            resources:
              requests: {storage: "{{ request }}Mi"}
          EOF
          kubectl wait pvc/{{ claim }} --for=jsonpath='{.status.phase}'=Bound --timeout=50s
        caughtBy: [spare, bound]
      - name: a volume for any node
        run: |
          kubectl apply -f - <<EOF
          apiVersion: v1
          kind: PersistentVolume
          metadata:
            name: {{ volume }}
          spec:
            storageClassName: {{ class }}
            capacity: {storage: "{{ size }}Gi"}
            accessModes: [{{ mode }}]
            persistentVolumeReclaimPolicy: Retain
            hostPath: {path: "/tmp/{{ namespace }}/main", type: DirectoryOrCreate}
          EOF
        caughtBy: node
      - name: a second term, which any Linux node meets
        run: |
          kubectl apply -f - <<EOF
          apiVersion: v1
          kind: PersistentVolume
          metadata:
            name: {{ volume }}
          spec:
            storageClassName: {{ class }}
            capacity: {storage: "{{ size }}Gi"}
            accessModes: [{{ mode }}]
            persistentVolumeReclaimPolicy: Retain
            hostPath: {path: "/tmp/{{ namespace }}/main", type: DirectoryOrCreate}
            nodeAffinity:
              required:
                nodeSelectorTerms:
                  - matchExpressions:
                      - {key: kubernetes.io/hostname, operator: In, values: ["{{ node.name }}"]}
                  - matchExpressions:
                      - {key: kubernetes.io/os, operator: In, values: [linux]}
          EOF
        caughtBy: node
      - name: the wrong access mode, in the volume and so in the claim
        run: |
          kubectl apply -f - <<EOF
          apiVersion: v1
          kind: PersistentVolume
          metadata:
            name: {{ volume }}
          spec:
            storageClassName: {{ class }}
            capacity: {storage: "{{ size }}Gi"}
            accessModes: [ReadOnlyMany]
            persistentVolumeReclaimPolicy: Retain
            hostPath: {path: "/tmp/{{ namespace }}/main", type: DirectoryOrCreate}
            nodeAffinity:
              required:
                nodeSelectorTerms:
                  - matchExpressions:
                      - {key: kubernetes.io/hostname, operator: In, values: ["{{ node.name }}"]}
          ---
          apiVersion: v1
          kind: PersistentVolumeClaim
          metadata:
            name: {{ claim }}
          spec:
            storageClassName: {{ class }}
            volumeName: {{ volume }}
            accessModes: [ReadOnlyMany]
            resources:
              requests: {storage: "{{ request }}Mi"}
          EOF
          kubectl wait pvc/{{ claim }} --for=jsonpath='{.status.phase}'=Bound --timeout=50s
        caughtBy: volume
        costs: 2
      - name: a claim that names the volume, and not its class
        run: |
          kubectl apply -f - <<EOF
          apiVersion: v1
          kind: PersistentVolume
          metadata:
            name: {{ volume }}
          spec:
            storageClassName: {{ class }}
            capacity: {storage: "{{ size }}Gi"}
            accessModes: [{{ mode }}]
            persistentVolumeReclaimPolicy: Retain
            hostPath: {path: "/tmp/{{ namespace }}/main", type: DirectoryOrCreate}
            nodeAffinity:
              required:
                nodeSelectorTerms:
                  - matchExpressions:
                      - {key: kubernetes.io/hostname, operator: In, values: ["{{ node.name }}"]}
          ---
          apiVersion: v1
          kind: PersistentVolumeClaim
          metadata:
            name: {{ claim }}
          spec:
            volumeName: {{ volume }}
            accessModes: [{{ mode }}]
            resources:
              requests: {storage: "{{ request }}Mi"}
          EOF
        caughtBy: [claim, bound]
debrief: |
  A claim binds to the smallest Available volume that has its class, its access modes and enough room, and then has
  all of it. Here that was the spare, unless `volumeName` or a `selector` in the claim, or a `claimRef` in the volume,
  said otherwise. The class is only a name to match: no StorageClass need exist. Node affinity sends the claim's pods
  to the node that has the folder.

  Neither object has a generator. In the exam, copy an existing one or the documentation's, and look at
  `kubectl get pv` before you create the claim, since a binding cannot be edited.
