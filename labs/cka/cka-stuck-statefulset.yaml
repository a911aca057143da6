format: 1
title: The first member never starts
domain: troubleshooting
topics: [claims, container-output]
minutes: 11
docs: https://kubernetes.io/docs/concepts/workloads/controllers/statefulset/
needs: [storage]
vars:
  app: {pick: [journal, queue, registry, counters]}
  retired: {pick: [san-gold, filer-fast, array-mirror]}
  size: {between: [200, 800], step: 100}
  user: {between: [1200, 1900], step: 100}
  behind: {pick: [readOnly, path]}
  home: /var/lib/{{ app }}
  mount: /spec/template/spec/containers/0/volumeMounts/0
setup: [cka-stuck-statefulset.yaml]
outcome:
  - {pods: "statefulset/{{ app }}", scheduled: false}
  - {object: "persistentvolumeclaim/data-{{ app }}-0", fields: {status.phase: Pending}}
steps:
  - id: task
    text: |
      The StatefulSet `{{ app }}` is new, and its pod has never run. It has no data yet.

      - Its claim template `data` must give every member {{ size }}Mi of a StorageClass that the cluster
        has already, such as its default.
      - The claim of `{{ app }}-0` must have that size too, and be Bound to a volume that such a class has provisioned.
      - `{{ app }}-0` must run the current template, stay Ready, and write its log to that claim's volume.

      Keep the StatefulSet's name and one replica, and the container's image, command and security context.
    checks:
      - id: template
        says: The claim template asks for {{ size }}Mi of a class that the cluster has
        points: 2
        conceal: true
        object: statefulset/{{ app }}
        fields: {"spec.volumeClaimTemplates[?@.metadata.name=='data'].spec.resources.requests.storage": "{{ size }}Mi"}
        any:
          - fields: {"spec.volumeClaimTemplates[*].spec.storageClassName": {set: false}}
          - fields: {"spec.volumeClaimTemplates[*].spec.storageClassName": {matches: "^({{ podlab.storageClasses | join(sep='|') }})$"}}
      - id: bound
        says: The member's claim has been given a volume of that size
        points: 2
        conceal: true
        object: persistentvolumeclaim/data-{{ app }}-0
        fields:
          status.phase: Bound
          spec.storageClassName: {not: "{{ retired }}", matches: .}
          spec.resources.requests.storage: "{{ size }}Mi"
          "metadata.annotations['volume.kubernetes.io/storage-provisioner']": {set: true}
      - id: writes
        says: The pod stays Ready, and writes its log to the claim's volume
        points: 2
        pods: statefulset/{{ app }}
        ready: true
        holds: 5s
        exec: {command: [grep, -q, opened, "{{ home }}/log"]}
        all:
          - says: The claim is what is mounted at {{ home }}
            fields:
              "spec.volumes[?@.name==value($.spec.containers[0].volumeMounts[?match(@.mountPath,'{{ home }}/?')].name)].persistentVolumeClaim.claimName": data-{{ app }}-0
    guards:
      - id: same-program
        says: It keeps its one replica, and the container its image, command and security context
        unchanged: {object: "statefulset/{{ app }}", fields: [image, command, args, securityContext, spec.replicas]}
    hints:
      - Describe the pod, then its claim, and compare with `kubectl get storageclasses`. Once it has a node, read its log.
      - when: bound
        text: A StatefulSet leaves its claims behind, and uses one that exists as it is. Delete the Pending claim too.
      - when: writes
        text: Compare the mount with the path in the log. A pod that is not Ready is not replaced after a change, so delete it.
      - |
        Save the StatefulSet to a file. Remove `storageClassName`, and
        {% if behind == 'readOnly' %}the mount's `readOnly`{% else %}set the `mountPath` to `{{ home }}`{% endif %}. Delete the StatefulSet and the claim
        `data-{{ app }}-0`, then run `kubectl create -f` on the file.
    solutions:
      - name: correct both faults in a copy, and make the set and its claim again
        run: |
          kubectl patch statefulset {{ app }} --dry-run=client -o yaml --type=json >set.yaml -p '[
            {"op": "remove", "path": "/spec/volumeClaimTemplates/0/spec/storageClassName"},
            {"op": "replace", "path": "{{ mount }}", "value": {"name": "data", "mountPath": "{{ home }}"} }]'
          kubectl delete statefulset {{ app }}
          kubectl delete pvc data-{{ app }}-0
          kubectl create -f set.yaml
      - name: name the class, then mend the mount and delete the failing pod
        run: |
          class=$(kubectl get storageclasses | awk '$2 == "(default)" { print $1; exit }')
          kubectl get statefulset {{ app }} -o yaml | sed "s/{{ retired }}/$class/" >set.yaml
          kubectl delete statefulset/{{ app }} pvc/data-{{ app }}-0
          kubectl create -f set.yaml
          kubectl wait pod/{{ app }}-0 --for=create --timeout=60s
          kubectl patch statefulset {{ app }} --type=json \
            -p '[{"op": "replace", "path": "{{ mount }}", "value": {"name": "data", "mountPath": "{{ home }}/"} }]'
          kubectl delete pod {{ app }}-0
    cheats:
      - name: mend the storage, and give the program an emptyDir to write to
        run: |
          kubectl patch statefulset {{ app }} --dry-run=client -o yaml --type=json >set.yaml -p '[
            {"op": "remove", "path": "/spec/volumeClaimTemplates/0/spec/storageClassName"},
            {"op": "add", "path": "/spec/template/spec/volumes", "value": [{"name": "scratch", "emptyDir": {} }]},
            {"op": "replace", "path": "{{ mount }}/mountPath", "value": "/mnt"},
            {"op": "add", "path": "{{ mount }}", "value": {"name": "scratch", "mountPath": "{{ home }}"} }]'
          kubectl delete statefulset/{{ app }} pvc/data-{{ app }}-0
          kubectl create -f set.yaml
          kubectl rollout status statefulset {{ app }} --timeout=120s
        caughtBy: writes
        costs: 2
      - name: mistype the class in the template, and make the one claim by hand
        run: |
          kubectl patch statefulset {{ app }} --dry-run=client -o yaml --type=json >set.yaml -p '[
            {"op": "replace", "path": "/spec/volumeClaimTemplates/0/spec/storageClassName", "value": "standart"},
            {"op": "replace", "path": "{{ mount }}", "value": {"name": "data", "mountPath": "{{ home }}"} }]'
          kubectl delete statefulset/{{ app }} pvc/data-{{ app }}-0
          kubectl apply -f - <<EOF
          apiVersion: v1
          kind: PersistentVolumeClaim
          metadata:
            name: data-{{ app }}-0
          spec:
            accessModes: [ReadWriteOnce]
            resources:
              requests: {storage: "{{ size }}Mi"}
          EOF
          kubectl create -f set.yaml
          kubectl rollout status statefulset {{ app }} --timeout=120s
        caughtBy: template
        costs: 2
      - name: run it as root
        run: |
          kubectl patch statefulset {{ app }} --type=json \
            -p '[{"op": "remove", "path": "/spec/template/spec/containers/0/securityContext"}]'
        caughtBy: same-program
      - name: make the set again, and leave the old claim
        run: |
          kubectl patch statefulset {{ app }} --dry-run=client -o yaml --type=json >set.yaml -p '[
            {"op": "remove", "path": "/spec/volumeClaimTemplates/0/spec/storageClassName"},
            {"op": "replace", "path": "{{ mount }}", "value": {"name": "data", "mountPath": "{{ home }}"} }]'
          kubectl delete statefulset {{ app }}
          kubectl create -f set.yaml
        caughtBy: bound
debrief: |
  The claim template named the class `{{ retired }}`, which does not exist, so nothing made a volume and the pod could not
  be scheduled. A claim template cannot be edited, and a StatefulSet never changes a claim that exists. Both had to be
  made again.

  Behind that, the volume was mounted {% if behind == 'readOnly' %}read-only{% else %}at another path than `{{ home }}`, on a read-only root file system{% endif %}, so the
  program could not open its log. A StatefulSet waits for a pod to be Ready before it replaces it, so a corrected
  template reaches a failing pod only when you delete that pod.

  In the exam, follow the chain from the pod to its claim to its class. Where a set has data, keep its claims:
  `kubectl delete statefulset --cascade=orphan` even leaves the pods running while you make the set again.
