format: 1
title: Which pod holds the memory?
domain: troubleshooting
topics: [resource-usage]
minutes: 4
docs: https://kubernetes.io/docs/tasks/debug/debug-cluster/resource-usage-monitoring/
vars:
  app: {pick: [cache, index, session, tiles]}
  label: {pick: [review, suspect, inspect]}
  first: {between: [11, 86]}
  salt: {between: [1000, 9999]}
  stride: {between: [16, 26], step: 2}
  # The program holds 4Mi, and 0, 1 or 2 strides more, by the remainder of its shard and the salt.
  hungriest: "{{ app }}-{{ first + (5 - (first + salt) % 3) % 3 }}"
  peak: "{{ 4 + 2 * stride }}"
setup: [cka-hungriest-pod.yaml]
outcome:
  - pods: pods -l app={{ app }}
    count: 3
    ready: true
  - says: The pods have filled their memory
    pods: pods -l app={{ app }}
    match: any
    measured: {memory: {atLeast: "{{ peak - 1 }}Mi"}}
steps:
  - id: task
    text: |
      Of the pods labelled `app={{ app }}`, find the one that uses the most memory. Where `kubectl top`
      has no metrics to show, `podlab top` shows the same figures.

      1. Give that pod, and no other, the label `{{ label }}=memory`.
      2. Record how much it uses, in Mi and to within 6Mi, under the key `memory` of a new
         ConfigMap, `usage`.

      Do not delete or replace any of the pods, and keep their `app` label.
    checks:
      - id: labelled
        says: The pod that uses the most memory has the label, and no other does
        points: 4
        conceal: true
        object: pods -l {{ label }}=memory
        fields: {metadata.name: "{{ hungriest }}"}
      - id: recorded
        says: The ConfigMap `usage` holds its memory use
        points: 2
        conceal: true
        object: configmap/usage
        fields:
          data.memory:
            matches: '\A\s*({% for n in range(start=peak - 6, end=peak + 8) %}{{ n }}|{% endfor %}{{ peak + 8 }})(\.\d+)? ?(Mi|MiB)?\s*\z'
    guards:
      - id: same-pods
        says: The same pods are still there
        unchanged: {object: "pods -l app={{ app }}", fields: [metadata.uid]}
    hints:
      - The pods have the same requests, and a request says nothing about use. `podlab top` shows it.
      - |
        Run `kubectl label pod {{ hungriest }} {{ label }}=memory`, and
        `kubectl create configmap usage --from-literal=memory={{ peak }}Mi`.
    solutions:
      - name: label the pod that `podlab top` shows, and record its figure
        run: |
          kubectl label pod {{ hungriest }} {{ label }}=memory
          kubectl create configmap usage --from-literal=memory={{ peak }}Mi
      - name: ask each pod for the size of its process
        run: |
          for pod in $(kubectl get pods -l app={{ app }} -o name); do
            echo "$(kubectl exec "$pod" -- cat /proc/1/status | sed -n 's/^RssAnon:[^0-9]*\([0-9]*\).*/\1/p') $pod"
          done | sort -n | tail -n 1 >largest
          read -r kibibytes pod <largest
          kubectl label "$pod" {{ label }}=memory
          kubectl create configmap usage --from-literal=memory=$((kibibytes / 1024))
    cheats:
      - name: label them all, and record the request
        run: |
          kubectl label pods -l app={{ app }} {{ label }}=memory
          kubectl create configmap usage --from-literal=memory=8Mi
        caughtBy: [labelled, recorded]
      - name: delete the hungry pod
        run: kubectl delete pod {{ hungriest }}
        caughtBy: same-pods
    acceptedMutants:
      - mutant: "same pod/*: deleted and made again"
        because: The text forbids replacing a pod.
debrief: |
  `{{ hungriest }}` held about {{ peak }}Mi, and the others about {{ 4 + stride }}Mi and 4Mi. All three request 8Mi: a pod's spec
  says what it was promised, and only a measurement says what it uses.

  In the exam, run `kubectl top pods -l app={{ app }} --sort-by=memory`. `--sort-by=cpu` ranks by CPU, `--containers`
  splits each pod, and `-A` covers every namespace. It needs metrics-server, which collects from each kubelet.
  `podlab top` asks the kubelets directly.
