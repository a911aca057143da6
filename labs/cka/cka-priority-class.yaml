format: 1
title: Ahead in the queue, without pushing
domain: workloads
topics: [scheduling]
minutes: 6
docs: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/
needs: [cluster-wide]
vars:
  team: {pick: [freight, tickets, weather, lending]}
  app: {pick: [forecast, matcher, settlement]}
  prefix: podlab-rank-{{ team }}
  class: "{{ prefix }}-{{ app }}"
  top: {pick: [amber, cobalt, slate]}
  second: "{% if top == 'amber' %}slate{% elif top == 'cobalt' %}amber{% else %}cobalt{% endif %}"
  third: "{% if top == 'amber' %}cobalt{% elif top == 'cobalt' %}slate{% else %}amber{% endif %}"
  highest: {between: [110000, 190000], step: 2000}
  middle: {between: [62000, 98000], step: 2000}
  rule: {pick: [below, halfway]}
  value: "{% if rule == 'below' %}{{ highest - 1 }}{% else %}{{ (highest + middle) // 2 }}{% endif %}"
learner:
  creates:
    - priorityclass/{{ class }}
    - priorityclass/{{ prefix }}-amber
    - priorityclass/{{ prefix }}-cobalt
    - priorityclass/{{ prefix }}-slate
setup: [cka-priority-class.yaml]
outcome:
  - {pods: "deployment/{{ app }}", scheduled: true}
steps:
  - id: task
    text: |
      The Deployment `{{ app }}` has the lowest of its team's priorities. The team's PriorityClasses are those
      labelled `team={{ team }}`. Create one more, `{{ class }}`.

      - Its value is {% if rule == 'below' %}one less than the highest{% else %}halfway between the two highest{% endif %} of the team's present values.
      - Its pods never have other pods evicted to make room, and pods that name no class do not get it.
      - `{{ app }}` uses it, with the rollout complete and a Ready pod that has the new priority.

      Do not change the value, policy or label of the team's other classes, or make one the default. Keep the
      Deployment's image, command and replicas.
    checks:
      - id: value
        says: The class has the right value
        points: 2
        conceal: true
        object: priorityclass/{{ class }}
        fields: {value: "{{ value }}"}
      - id: polite
        says: The class preempts nothing, and is not the default
        points: 2
        conceal: true
        object: priorityclass/{{ class }}
        fields: {preemptionPolicy: Never, globalDefault: {set: false}}
      - id: used
        says: The rollout is complete, and the Ready pod has the class's priority
        points: 2
        conceal: true
        pods: deployment/{{ app }}
        rolledOut: true
        ready: true
        all:
          - fields: {spec.priorityClassName: "{{ class }}"}
          - {object: "priorityclass/{{ class }}", exists: true}
          # A pod keeps what its class said when the pod was made.
          - {once: [value], fields: {spec.priority: "{{ value }}"}}
          - {once: [polite], fields: {spec.preemptionPolicy: Never}}
    guards:
      - id: same-rest
        says: The team's other classes are as they were, and the Deployment keeps its image, command and replicas
        all:
          - unchanged:
              object: priorityclasses -l team={{ team }}
              fields: [value, preemptionPolicy, globalDefault]
          - unchanged: {object: "deployment/{{ app }}", fields: [image, command, args, spec.replicas]}
    hints:
      - Run `kubectl get priorityclasses -l team={{ team }} --sort-by=.value`, and `kubectl create priorityclass --help`.
      - {when: used, text: "A pod's priority is fixed when it is made. If you made the class again, restart the rollout."}
      - |
        Run `kubectl create priorityclass {{ class }} --value={{ value }} --preemption-policy=Never`. Then set
        `priorityClassName` in the pod template, with `kubectl edit deployment {{ app }}`.
    solutions:
      - name: kubectl create, and a patch
        run: |
          kubectl get priorityclasses -l team={{ team }} --sort-by=.value
          kubectl create priorityclass {{ class }} --value={{ value }} --preemption-policy=Never
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"priorityClassName": "{{ class }}"} } } }'
      - name: a manifest with the team's label, and the old pod stopped first
        run: |
          kubectl apply -f - <<EOF
          apiVersion: scheduling.k8s.io/v1
          kind: PriorityClass
          metadata:
            name: {{ class }}
            labels: {team: {{ team }} }
          value: {{ value }}
          globalDefault: false
          preemptionPolicy: Never
          EOF
          kubectl patch deployment {{ app }} --type=merge -p '{"spec": {"strategy": {"type": "Recreate", "rollingUpdate": null},
            "template": {"spec": {"priorityClassName": "{{ class }}"} } } }'
    cheats:
      - name: correct the class, and leave the pod with the old value
        run: |
          kubectl create priorityclass {{ class }} --value=1000 --preemption-policy=Never
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"priorityClassName": "{{ class }}"} } } }'
          kubectl rollout status deployment {{ app }} --timeout=120s
          kubectl delete priorityclass {{ class }}
          kubectl create priorityclass {{ class }} --value={{ value }} --preemption-policy=Never
        caughtBy: used
        costs: 2
      - name: remove the class that is ahead
        run: |
          kubectl delete priorityclass {{ prefix }}-{{ top }}
          kubectl create priorityclass {{ class }} --value={{ highest }}
        caughtBy: [same-rest, value, polite]
debrief: |
  The team's highest values were {{ highest }} and {{ middle }}, so the new one is {{ value }}. The two classes that start with
  `system-` belong to Kubernetes, and lie above the 1000000000 that a class of your own may have.

  Priority orders the scheduler's queue, and by default also lets a pod evict lower ones. `preemptionPolicy: Never`
  keeps only the first effect. It does not protect the pod from being evicted itself.

  In the exam, get the class right first. Its value and policy cannot be edited, and both are copied into a pod when
  the pod is made, so a class that is made again needs a `kubectl rollout restart` as well.
