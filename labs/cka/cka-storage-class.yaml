format: 1
title: A safer class of storage
domain: storage
topics: [storage-classes]
minutes: 6
docs: https://kubernetes.io/docs/concepts/storage/storage-classes/
needs: [cluster-wide]
wants: [storage]
vars:
  team: {pick: [finance, genomics, studio, support]}
  old: podlab-tier-{{ team }}-basic
  class: podlab-tier-{{ team }}-safe
  driver: {pick: [block, disks, array]}
  provisioner: "{% if podlab.has.storage %}{{ podlab.provisioner }}{% else %}{{ driver }}.csi.example.com{% endif %}"
  medium: {pick: [ssd, nvme, hdd]}
  claim: {pick: [records, workspace, results]}
  size: {between: [2, 9]}
learner:
  creates: ["storageclass/{{ class }}", "storageclass/{{ old }}"]
setup:
  - cka-storage-class.yaml
  - {apply: cka-storage-class-pods.yaml, onlyWith: storage}
steps:
  - id: task
    text: |
      Create a StorageClass `{{ class }}` with the provisioner and parameters of
      `{{ old }}`. It must not be the cluster's default.

      - Its volumes are made and bound only once a pod uses the claim.
      - They are kept when their claim is deleted, and can be expanded.

      Create a claim `{{ claim }}` of the new class, for {{ size }}Gi, ReadWriteOnce only. Leave the settings of
      `{{ old }}` as they are.

      {% if podlab.has.storage -%}
      The Deployment `writer` waits for that claim, and must come to write to its volume. Do not change it.
      {%- else -%}
      The provisioner is not installed, so the claim will stay Pending, and both are judged from their objects.
      {%- endif %}
    checks:
      - id: provisioner
        says: The class has the old one's provisioner and parameters, and is not the default
        conceal: true
        object: storageclass/{{ class }}
        fields: {provisioner: "{{ provisioner }}", parameters.medium: "{{ medium }}", "parameters.*": "{{ medium }}"}
        not:
          any: &isDefault
            - fields: {"metadata.annotations['storageclass.kubernetes.io/is-default-class']": "true"}
            - fields: {"metadata.annotations['storageclass.beta.kubernetes.io/is-default-class']": "true"}
      - id: binding
        says: Its volumes are bound only once a pod uses the claim
        object: storageclass/{{ class }}
        fields: {volumeBindingMode: WaitForFirstConsumer}
      - id: lifetime
        says: Its volumes outlive their claim, and can be expanded
        points: 2
        object: storageclass/{{ class }}
        fields: {reclaimPolicy: Retain, allowVolumeExpansion: true}
      - id: claim
        says: The claim asks for {{ size }}Gi, ReadWriteOnce, of the new class
        points: 2
        object: persistentvolumeclaim/{{ claim }}
        all:
          - fields:
              spec.storageClassName: "{{ class }}"
              "spec.accessModes[*]": ReadWriteOnce
              spec.resources.requests.storage: "{{ size }}Gi"
          - says: "`writer` has written to the claim's volume"
            onlyWith: storage
            lag: 90s
            once: [provisioner, binding]
            pods: deployment/writer
            exec: {command: [cat, /data/proof], output: written}
    guards:
      - id: old-class
        says: "{{ old }} keeps its settings"
        object: storageclass/{{ old }}
        unchanged:
          object: storageclass/{{ old }}
          fields: [provisioner, parameters, reclaimPolicy, volumeBindingMode, allowVolumeExpansion, mountOptions, allowedTopologies]
        not: {any: *isDefault}
      - id: same-writer
        says: "`writer` is unchanged"
        onlyWith: storage
        unchanged: {object: deployment/writer, fields: [spec.replicas, spec.template]}
    hints:
      - See `kubectl explain storageclass`. It has no `spec`, and most of its fields cannot be changed once it exists.
      - |
        Run `kubectl get storageclass {{ old }} -o yaml >class.yaml`. Change the name, set
        `volumeBindingMode: WaitForFirstConsumer`, `reclaimPolicy: Retain` and `allowVolumeExpansion: true`, and run
        `kubectl create -f class.yaml`. The claim names it in `storageClassName`.
    solutions:
      - name: write both objects
        run: |
          kubectl apply -f - <<EOF
          apiVersion: storage.k8s.io/v1
          kind: StorageClass
          metadata:
            name: {{ class }}
          provisioner: {{ provisioner }}
          parameters:
            medium: {{ medium }}
          volumeBindingMode: WaitForFirstConsumer
          reclaimPolicy: Retain
          allowVolumeExpansion: true
          ---
          apiVersion: v1
          kind: PersistentVolumeClaim
          metadata:
            name: {{ claim }}
          spec:
            storageClassName: {{ class }}
            accessModes: [ReadWriteOnce]
            resources:
              requests: {storage: "{{ size }}Gi"}
          EOF
      - name: copy the old class
        run: |
          kubectl get storageclass {{ old }} -o yaml >old.yaml
          sed -e 's/{{ old }}/{{ class }}/' -e 's/Immediate/WaitForFirstConsumer/' -e 's/Delete/Retain/' \
            -e '/^  uid:/d' -e '/^  resourceVersion:/d' old.yaml >class.yaml
          echo 'allowVolumeExpansion: true' >>class.yaml
          kubectl create -f class.yaml
          kubectl apply -f - <<EOF
          apiVersion: v1
          kind: PersistentVolumeClaim
          metadata:
            name: {{ claim }}
          spec:
            storageClassName: {{ class }}
            accessModes: [ReadWriteOnce]
            resources:
              requests: {storage: "{{ size * 1024 }}Mi"}
          EOF
    cheats:
      - name: let the old class expand, and claim from that
        run: |
          kubectl patch storageclass {{ old }} -p '{"allowVolumeExpansion": true}'
          kubectl apply -f - <<EOF
          apiVersion: v1
          kind: PersistentVolumeClaim
          metadata:
            name: {{ claim }}
          spec:
            storageClassName: {{ old }}
            accessModes: [ReadWriteOnce]
            resources:
              requests: {storage: "{{ size }}Gi"}
          EOF
        caughtBy: old-class
      - name: leave the reclaim policy at its default
        run: |
          kubectl apply -f - <<EOF
          apiVersion: storage.k8s.io/v1
          kind: StorageClass
          metadata:
            name: {{ class }}
          provisioner: {{ provisioner }}
          parameters:
            medium: {{ medium }}
          volumeBindingMode: WaitForFirstConsumer
          allowVolumeExpansion: true
          EOF
        caughtBy: lifetime
      - name: add a parameter
        run: |
          kubectl apply -f - <<EOF
          apiVersion: storage.k8s.io/v1
          kind: StorageClass
          metadata:
            name: {{ class }}
          provisioner: {{ provisioner }}
          parameters:
            medium: {{ medium }}
            fsType: ext4
          EOF
        caughtBy: provisioner
      - name: make it the default, by the older annotation
        run: |
          kubectl apply -f - <<EOF
          apiVersion: storage.k8s.io/v1
          kind: StorageClass
          metadata:
            name: {{ class }}
            annotations: {storageclass.beta.kubernetes.io/is-default-class: "true"}
          provisioner: {{ provisioner }}
          parameters:
            medium: {{ medium }}
          EOF
        caughtBy: provisioner
      - name: make the old class the default
        run: kubectl annotate storageclass {{ old }} storageclass.kubernetes.io/is-default-class=true
        caughtBy: old-class
      - name: give the writer a volume that needs no claim
        onlyWith: storage
        run: |
          kubectl patch deployment writer --type=merge \
            -p '{"spec": {"template": {"spec": {"volumes": [{"name": "data", "emptyDir": {} }]} } } }'
        caughtBy: same-writer
      - name: leave the binding mode at its default, and claim gigabytes
        run: |
          kubectl apply -f - <<EOF
          apiVersion: storage.k8s.io/v1
          kind: StorageClass
          metadata:
            name: {{ class }}
          provisioner: {{ provisioner }}
          parameters:
            medium: {{ medium }}
          reclaimPolicy: Retain
          allowVolumeExpansion: true
          ---
          apiVersion: v1
          kind: PersistentVolumeClaim
          metadata:
            name: {{ claim }}
          spec:
            storageClassName: {{ class }}
            accessModes: [ReadWriteOnce]
            resources:
              requests: {storage: "{{ size }}G"}
          EOF
        caughtBy: [binding, claim]
debrief: |
  By default a class binds at once, deletes a volume with its claim, and refuses expansion. `WaitForFirstConsumer`
  lets the scheduler choose the node first, so that the volume is made where the pod can reach it. Until a pod
  comes, Pending is such a claim's healthy state.

  In the exam, copy an existing class with `-o yaml`. The provisioner, parameters, reclaim policy and binding mode
  cannot be edited, so mend a mistake with `kubectl replace --force`. A claim that a pod uses goes only after that pod.
