format: 1
title: New claims land on the wrong storage
domain: storage
topics: [storage-classes]
minutes: 8
docs: https://kubernetes.io/docs/tasks/administer-cluster/change-default-storage-class/
needs: [storage, cluster-wide]
vars:
  team: {pick: [atlas, harbour, orchard]}
  prefix: podlab-pool-{{ team }}
  letter: {pick: [b, c]}
  old: "{{ prefix }}-a"
  right: "{{ prefix }}-{{ letter }}"
  wrong: "{{ prefix }}-{% if letter == 'b' %}c{% else %}b{% endif %}"
  app: {pick: [thumbnailer, crawler, compiler]}
  claim: "{{ app }}-scratch"
  size: {between: [200, 900], step: 100}
  mark: storageclass.kubernetes.io/is-default-class
learner:
  creates: ["storageclass/{{ prefix }}-a", "storageclass/{{ prefix }}-b", "storageclass/{{ prefix }}-c"]
setup:
  # All three are copies of the cluster's default class, so that another task's claim works whichever of them it gets.
  - run: |
      own=$(kubectl get storageclasses | awk '$2 == "(default)" { print $1; exit }')
      copy() {
        kubectl patch storageclass "$own" --dry-run=client -o yaml --type=json -p '[
          {"op": "replace", "path": "/metadata", "value": {"name": "'$1'", "labels": {"pool": "{{ team }}"}, "annotations": '"$4"'} },
          {"op": "add", "path": "/reclaimPolicy", "value": "'$2'"},
          {"op": "add", "path": "/allowVolumeExpansion", "value": '$3'}]' | kubectl create -f -
      }
      copy {{ old }} Delete false '{"{{ mark }}": "true"}'
      copy {{ right }} Delete true '{}'
      copy {{ wrong }} Retain true '{}'
  - cka-default-class.yaml
outcome:
  - {object: "persistentvolumeclaim/{{ claim }}", fields: {status.phase: Bound}}
steps:
  - id: task
    text: |
      Claims that name no class get `{{ old }}`, whose volumes cannot grow. It is one of three
      StorageClasses labelled `pool={{ team }}`.

      - Of these three, only one may be marked as the default: the one whose volumes can be expanded, and are
        removed along with their claim.
      - The claim `{{ claim }}` has the old class. Have a claim of that name, size and access mode on the new default.
        Its data may be lost.
      - The Deployment `{{ app }}` must be Ready on the new claim's volume.

      Keep the three classes' other settings, and the Deployment's template and one replica. Do not touch the cluster's
      own default class: where several are marked, the newest counts.
    checks:
      - id: default
        says: The class that fits is marked as the default, and the third is not
        points: 2
        conceal: true
        all:
          - object: storageclass/{{ right }}
            any: &isDefault
              - fields: {"metadata.annotations['storageclass.kubernetes.io/is-default-class']": "true"}
              - fields: {"metadata.annotations['storageclass.beta.kubernetes.io/is-default-class']": "true"}
          - {object: "storageclass/{{ wrong }}", not: {any: *isDefault}}
      - id: retired
        says: "{{ old }} is no longer marked as the default"
        object: storageclass/{{ old }}
        not: {any: *isDefault}
      - id: moved
        says: The claim is of the new default class, and {{ app }} is Ready on its volume
        points: 3
        conceal: true
        object: persistentvolumeclaim/{{ claim }}
        fields:
          "spec.accessModes[*]": ReadWriteOnce
          spec.resources.requests.storage: "{{ size }}Mi"
          metadata.deletionTimestamp: {set: false}
        all:
          # A claim that follows a wrongly chosen default passes, since that choice has cost its points already.
          - any:
              - fields: {spec.storageClassName: "{{ right }}"}
              - all:
                  - fields: {spec.storageClassName: "{{ wrong }}"}
                  - {object: "storageclass/{{ wrong }}", any: *isDefault}
          - pods: deployment/{{ app }}
            ready: true
            exec: {command: [cat, /scratch/state], output: started}
    guards:
      - id: same-rest
        says: The classes keep their other settings, the cluster its own default, and the Deployment its template and replica
        all:
          - unchanged:
              object: storageclasses -l pool={{ team }}
              fields: [provisioner, parameters, reclaimPolicy, volumeBindingMode, allowVolumeExpansion]
          - unchanged: {object: "deployment/{{ app }}", fields: [spec.template, spec.replicas]}
          - says: The cluster's own default class is still marked
            object: storageclasses -l pool!={{ team }}
            match: any
            fields: {"metadata.annotations['storageclass.kubernetes.io/is-default-class']": "true"}
    hints:
      - Run `kubectl get storageclasses -l pool={{ team }}`. The mark is the annotation `{{ mark }}`.
      - A claim's class cannot be edited, and a claim that a pod uses is deleted only once that pod has gone.
      - |
        With `kubectl annotate --overwrite`, set the mark to `false` on `{{ old }}` and to `true` on
        `{{ right }}`. Scale `{{ app }}` to 0, delete the claim, create it with no class, and scale back to 1.
    solutions:
      - name: move the mark, and make the claim again with no class
        run: |
          kubectl annotate storageclass {{ old }} {{ mark }}=false --overwrite
          kubectl annotate storageclass {{ right }} {{ mark }}=true --overwrite
          kubectl scale deployment {{ app }} --replicas=0
          kubectl delete pvc {{ claim }}
          kubectl apply -f - <<EOF
          apiVersion: v1
          kind: PersistentVolumeClaim
          metadata:
            name: {{ claim }}
          spec:
            accessModes: [ReadWriteOnce]
            resources:
              requests: {storage: "{{ size }}Mi"}
          EOF
          kubectl scale deployment {{ app }} --replicas=1
      - name: remove the old mark, delete the pod, and name the class
        run: |
          kubectl annotate storageclass {{ old }} {{ mark }}-
          kubectl annotate storageclass {{ right }} {{ mark }}=true
          kubectl delete pvc {{ claim }} --wait=false
          kubectl delete pod -l app={{ app }}
          kubectl delete pvc {{ claim }} --ignore-not-found
          kubectl apply -f - <<EOF
          apiVersion: v1
          kind: PersistentVolumeClaim
          metadata:
            name: {{ claim }}
            labels: {app: {{ app }} }
          spec:
            storageClassName: {{ right }}
            accessModes: [ReadWriteOnce]
            resources:
              requests: {storage: "{{ size }}Mi"}
          EOF
    cheats:
      - name: move the mark, and expect the claim to follow
        run: |
          kubectl annotate storageclass {{ old }} {{ mark }}=false --overwrite
          kubectl annotate storageclass {{ right }} {{ mark }}=true
        caughtBy: moved
        costs: 3
      - name: let the old class expand
        run: |
          kubectl patch storageclass {{ old }} -p '{"allowVolumeExpansion": true}'
        caughtBy: same-rest
      - name: mark the class that retains its volumes, and leave the old mark
        run: kubectl annotate storageclass {{ wrong }} {{ mark }}=true
        caughtBy: [default, retired]
    acceptedMutants:
      - mutant: "bent storageclass/*: *is-default-class has a letter added"
        because: Only `true` marks a class as the default.
debrief: |
  The default class is written into a claim once, as the claim is created. Moving the mark changes no claim that has a
  class, and that field cannot be edited, so `{{ claim }}` had to be made again. A claim with `storageClassName: ""`
  asks for no class, and never gets the default.

  Several classes may carry the mark at once. Kubernetes then takes the one that was created last, which is easy to
  overlook, so on a cluster of your own leave just one.

  In the exam, `kubectl get storageclasses` shows `(default)` beside each marked class. If `kubectl delete pvc` hangs, a
  pod still uses the claim: `kubectl describe pvc` names it under `Used By`.
