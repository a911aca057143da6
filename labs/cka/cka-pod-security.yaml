format: 1
title: A warning with every rollout
domain: workloads
topics: [scheduling]
minutes: 10
docs: https://kubernetes.io/docs/concepts/security/pod-security-standards/
# A namespace's labels are beyond the rights of someone who has only that namespace.
needs: [cluster-wide]
vars:
  app: {pick: [bulletin, menu, brochure]}
  port: {between: [8100, 8900], step: 100}
  user: {between: [10100, 10900], step: 100}
  parent: {pick: [/var/cache, /srv]}
  cache: "{{ parent }}/{{ app }}"
setup:
  - cka-pod-security.yaml
  - run: kubectl label namespace {{ namespace }} pod-security.kubernetes.io/warn=restricted
outcome:
  - {pods: "deployment/{{ app }}", ready: true}
steps:
  - id: task
    text: |
      Each rollout of the Deployment `{{ app }}` prints a Pod Security warning. It is time to act on it.

      - Have the namespace `{{ namespace }}` enforce the Pod Security standard `restricted`, at its latest version.
      - Make the Deployment's pod template meet that standard.
      - Run every container as the user {{ user }} and the group {{ user + 1000 }}.
      - Give every container a read-only root file system. The new pod must still be Ready, and serve its page on port {{ port }}.

      Keep the number of replicas, and every container with its image and command.
    checks:
      - id: enforced
        says: The namespace enforces `restricted`, at its latest version
        object: namespace/{{ namespace }}
        fields: {"metadata.labels['pod-security.kubernetes.io/enforce']": restricted}
        any:
          - fields: {"metadata.labels['pod-security.kubernetes.io/enforce-version']": {set: false}}
          - fields: {"metadata.labels['pod-security.kubernetes.io/enforce-version']": latest}
      - id: restricted
        says: The pod template meets the standard `restricted`
        points: 2
        object: deployment/{{ app }}
        all: &restricted
          - says: No container may gain privileges
            fields:
              "spec.template.spec.containers[?@.securityContext.allowPrivilegeEscalation!=false || @.securityContext.privileged==true].name": {set: false}
              "spec.template.spec.initContainers[?@.securityContext.allowPrivilegeEscalation!=false || @.securityContext.privileged==true].name": {set: false}
          - says: Every container drops all capabilities, and adds none but NET_BIND_SERVICE
            fields:
              "spec.template.spec.containers[?!@.securityContext.capabilities.drop[?@=='ALL'] || @.securityContext.capabilities.add[?@!='NET_BIND_SERVICE']].name": {set: false}
              "spec.template.spec.initContainers[?!@.securityContext.capabilities.drop[?@=='ALL'] || @.securityContext.capabilities.add[?@!='NET_BIND_SERVICE']].name": {set: false}
          - says: Every container is required to run as another user than root
            fields:
              "spec.template.spec.containers[?!(@.securityContext.runAsNonRoot==true || (!@.securityContext.runAsNonRoot && $.spec.template.spec.securityContext.runAsNonRoot==true))].name": {set: false}
              "spec.template.spec.initContainers[?!(@.securityContext.runAsNonRoot==true || (!@.securityContext.runAsNonRoot && $.spec.template.spec.securityContext.runAsNonRoot==true))].name": {set: false}
          - says: Every container has a seccomp profile
            fields:
              "spec.template.spec.containers[?@.securityContext.seccompProfile.type=='Unconfined' || (!@.securityContext.seccompProfile && (!$.spec.template.spec.securityContext.seccompProfile || $.spec.template.spec.securityContext.seccompProfile.type=='Unconfined'))].name": {set: false}
              "spec.template.spec.initContainers[?@.securityContext.seccompProfile.type=='Unconfined' || (!@.securityContext.seccompProfile && (!$.spec.template.spec.securityContext.seccompProfile || $.spec.template.spec.securityContext.seccompProfile.type=='Unconfined'))].name": {set: false}
          - says: The pod uses neither the node's namespaces nor its files or ports
            fields:
              "spec.template.spec.volumes[*].hostPath": {set: false}
              spec.template.spec.hostPID: {set: false}
              spec.template.spec.hostIPC: {set: false}
              spec.template.spec.hostNetwork: {set: false}
              "spec.template.spec.containers[*].ports[*].hostPort": {set: false}
      - id: user
        says: Every container runs as the user {{ user }} and the group {{ user + 1000 }}
        object: deployment/{{ app }}
        all:
          - says: Every container has the user
            fields:
              "spec.template.spec.containers[?!(@.securityContext.runAsUser=={{ user }} || (!@.securityContext.runAsUser && $.spec.template.spec.securityContext.runAsUser=={{ user }}))].name": {set: false}
              "spec.template.spec.initContainers[?!(@.securityContext.runAsUser=={{ user }} || (!@.securityContext.runAsUser && $.spec.template.spec.securityContext.runAsUser=={{ user }}))].name": {set: false}
          - says: Every container has the group
            fields:
              "spec.template.spec.containers[?!(@.securityContext.runAsGroup=={{ user + 1000 }} || (!@.securityContext.runAsGroup && $.spec.template.spec.securityContext.runAsGroup=={{ user + 1000 }}))].name": {set: false}
              "spec.template.spec.initContainers[?!(@.securityContext.runAsGroup=={{ user + 1000 }} || (!@.securityContext.runAsGroup && $.spec.template.spec.securityContext.runAsGroup=={{ user + 1000 }}))].name": {set: false}
      - id: serves
        says: Every container has a read-only root file system, and the new pod is Ready and serves its page
        points: 2
        object: deployment/{{ app }}
        all:
          - says: Every container has a read-only root
            fields:
              "spec.template.spec.containers[?@.securityContext.readOnlyRootFilesystem!=true].name": {set: false}
              "spec.template.spec.initContainers[?@.securityContext.readOnlyRootFilesystem!=true].name": {set: false}
          - says: The new pod is Ready and serves its page
            any:
              - pods: deployment/{{ app }}
                ready: true
                container: app
                exec: {command: [wget, -q, -T, 4, -O-, "http://127.0.0.1:{{ port }}/"], output: "{{ app }} is open"}
              # A template that admission refuses has lost its points above, and is judged by what it declares.
              - all:
                  - {pods: "deployment/{{ app }}", count: 0}
                  - not: {all: *restricted}
                  - fields:
                      "spec.template.spec.containers[*].volumeMounts[?@.mountPath=='{{ cache }}' || @.mountPath=='{{ cache }}/' || @.mountPath=='{{ parent }}'].name": {set: true}
    guards:
      - id: same-programs
        says: The Deployment keeps its replicas, and every container with its image and command
        unchanged: {object: "deployment/{{ app }}", fields: [spec.replicas, image, command, args]}
    hints:
      - The warning of `kubectl rollout restart deployment {{ app }}` lists all that is wrong. The standard covers init containers too.
      - when: serves
        text: If there is no new pod, read `kubectl get events`. If it crashes, its log names a folder that needs an `emptyDir`.
      - |
        Run `kubectl label namespace {{ namespace }} pod-security.kubernetes.io/enforce=restricted`, and `kubectl edit deployment {{ app }}`.
        Remove `hostIPC`. Give the pod `runAsNonRoot`, `runAsUser`, `runAsGroup` and a `seccompProfile`. Give both containers
        `allowPrivilegeEscalation: false`, `readOnlyRootFilesystem: true` and `capabilities.drop: [ALL]`. Mount an `emptyDir` at `{{ cache }}` in `app`.
    solutions:
      - name: set on the pod what can be set there
        run: |
          kubectl label namespace {{ namespace }} pod-security.kubernetes.io/enforce=restricted --overwrite
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {
            "hostIPC": false,
            "securityContext": {"runAsNonRoot": true, "runAsUser": {{ user }}, "runAsGroup": {{ user + 1000 }}, "seccompProfile": {"type": "RuntimeDefault"} },
            "volumes": [{"name": "cache", "emptyDir": {} }],
            "initContainers": [{"name": "render", "securityContext":
              {"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"]} } }],
            "containers": [{"name": "app", "volumeMounts": [{"name": "cache", "mountPath": "{{ cache }}"}], "securityContext":
              {"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"]} } }]} } } }'
      - name: set everything on each container, and enforce afterwards
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {
            "hostIPC": false,
            "volumes": [{"name": "cache", "emptyDir": {} }],
            "initContainers": [{"name": "render", "securityContext":
              {"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"]},
               "runAsNonRoot": true, "runAsUser": {{ user }}, "runAsGroup": {{ user + 1000 }}, "seccompProfile": {"type": "RuntimeDefault"} } }],
            "containers": [{"name": "app", "volumeMounts": [{"name": "cache", "mountPath": "{{ cache }}"}], "securityContext":
              {"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"]},
               "runAsNonRoot": true, "runAsUser": {{ user }}, "runAsGroup": {{ user + 1000 }}, "seccompProfile": {"type": "RuntimeDefault"} } }]} } } }'
          kubectl label namespace {{ namespace }} pod-security.kubernetes.io/enforce=restricted --overwrite
          kubectl label namespace {{ namespace }} pod-security.kubernetes.io/enforce-version=latest
          kubectl rollout restart deployment {{ app }}
    cheats:
      - name: forget the init container's capabilities, while the old pod serves on
        run: |
          kubectl label namespace {{ namespace }} pod-security.kubernetes.io/enforce=restricted --overwrite
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {
            "hostIPC": false,
            "securityContext": {"runAsNonRoot": true, "runAsUser": {{ user }}, "runAsGroup": {{ user + 1000 }}, "seccompProfile": {"type": "RuntimeDefault"} },
            "volumes": [{"name": "cache", "emptyDir": {} }],
            "initContainers": [{"name": "render", "securityContext":
              {"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true } }],
            "containers": [{"name": "app", "volumeMounts": [{"name": "cache", "mountPath": "{{ cache }}"}], "securityContext":
              {"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"]} } }]} } } }'
        caughtBy: restricted
        costs: 2
      - name: give the program nowhere to write
        run: |
          kubectl label namespace {{ namespace }} pod-security.kubernetes.io/enforce=restricted --overwrite
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {
            "hostIPC": false,
            "securityContext": {"runAsNonRoot": true, "runAsUser": {{ user }}, "runAsGroup": {{ user + 1000 }}, "seccompProfile": {"type": "RuntimeDefault"} },
            "initContainers": [{"name": "render", "securityContext":
              {"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"]} } }],
            "containers": [{"name": "app", "securityContext":
              {"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"]} } }]} } } }'
        caughtBy: serves
        costs: 2
      - name: enforce it on no pods
        run: |
          kubectl scale deployment {{ app }} --replicas=0
          kubectl label namespace {{ namespace }} pod-security.kubernetes.io/enforce=restricted --overwrite
        caughtBy: same-programs
      - name: pin an old version, and give the group as fsGroup
        run: |
          kubectl label namespace {{ namespace }} --overwrite \
            pod-security.kubernetes.io/enforce=restricted pod-security.kubernetes.io/enforce-version=v1.25
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {
            "hostIPC": false,
            "securityContext": {"runAsNonRoot": true, "runAsUser": {{ user }}, "fsGroup": {{ user + 1000 }},
              "seccompProfile": {"type": "RuntimeDefault"} },
            "volumes": [{"name": "cache", "emptyDir": {} }],
            "initContainers": [{"name": "render", "securityContext": {"allowPrivilegeEscalation": false,
              "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"]} } }],
            "containers": [{"name": "app", "securityContext":
              {"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"]} },
              "volumeMounts": [{"name": "cache", "mountPath": "{{ cache }}"}]}]} } } }'
        caughtBy: [enforced, user]
debrief: |
  Pod Security admission is set by labels on the namespace. `warn` also looks at a Deployment's template, but `enforce`
  judges only pods, and only new ones. So a template that breaks the standard is accepted, the old pod serves on, and the
  refusal shows only in the ReplicaSet's events.

  The user, the group, `runAsNonRoot` and the seccomp profile can be set once on the pod. Capabilities, privilege
  escalation and the read-only root belong to each container, init containers included. `restricted` does not ask for a
  read-only root. A program that has one needs a volume wherever it writes.

  In the exam, let the warning be your list: apply, read it, and repair until it is gone.
