format: 1
title: Old Services work, and new ones do not
domain: troubleshooting
topics: [sick-networking, sick-components, services]
minutes: 7
docs: https://kubernetes.io/docs/tasks/debug/debug-application/debug-service/
needs: [control-plane]
vars:
  app: {pick: [gallery, search, reviews, basket, tickets, banners, coupons]}
  file: {pick: [proxy.conf, config.yaml, kube-proxy.conf]}
  fault: {pick: [path, selector, server]}
  # The DaemonSet's status changes meanwhile, and would make the version stale.
  edit: "kubectl -n kube-system get {% if fault == 'server' %}configmap{% else %}daemonset{% endif %} kube-proxy -o yaml | grep -v resourceVersion"
  damage: >-
    {% if fault == 'path' %}s|kube-proxy/config.conf|kube-proxy/{{ file }}|{% elif fault == 'selector' %}s|kubernetes.io/os: linux|kubernetes.io/os: windows|{% else %}s|:6443$|:8443|{% endif %}
  repair: >-
    {% if fault == 'path' %}s|kube-proxy/{{ file }}|kube-proxy/config.conf|{% elif fault == 'selector' %}s|kubernetes.io/os: windows|kubernetes.io/os: linux|{% else %}s|:8443$|:6443|{% endif %}
timeout: 4m
setup:
  - cka-own-client.yaml
  - run: |
      old=$(kubectl -n kube-system get pods -l k8s-app=kube-proxy -o name)
      {{ edit }} | sed '{{ damage }}' | kubectl replace -f -
      kubectl -n kube-system delete --ignore-not-found $old
  - cka-own-web.yaml
outcome:
  - {pods: deployment/client, connects: {to: "deployment/{{ app }}", port: 8080, path: /}}
steps:
  - id: task
    text: |
      In `{{ namespace }}`, the pod of `client` reaches the pod of `{{ app }}`, and not its new Service. The Service is
      right, and has its endpoint. Older Services, such as cluster DNS, still work. This task has a cluster of its own.

      Mend the component that is at fault, so that the Service answers on port 80, by its address and by its name.
      Do not change the Service.
    checks:
      - id: address
        says: The Service answers at its address
        points: 4
        pods: deployment/client
        all:
          - ready: true
          - {lag: 15s, connects: {to: "service/{{ app }}", port: 80, path: /}}
      - id: lasting
        says: The Service answers to its name, and the component that was at fault runs
        points: 2
        conceal: true
        all:
          - {pods: daemonset/kube-proxy -n kube-system, ready: true, count: 1}
          - {lag: 15s, pods: deployment/client, connects: {host: "{{ app }}", port: 80, path: /}}
    guards:
      - id: same-service
        says: The Service is as it was
        unchanged: {object: "service/{{ app }}", fields: [spec.clusterIP, spec.ports, spec.selector]}
    hints:
      - A Service's address exists only as rules on each node. Rules that are there stay, and nobody adds new ones.
      - |
        See whether the DaemonSet `kube-proxy` has a pod, and what that logs. Its settings are in the ConfigMap of the
        same name, which it reads only when it starts.
    solutions:
      - name: mend it, and restart the DaemonSet
        run: |
          {{ edit }} | sed '{{ repair }}' | kubectl replace -f -
          kubectl -n kube-system rollout restart daemonset kube-proxy
      - name: undo the change, and delete the pod
        run: |
          {% if fault == 'server' %}{{ edit }} | sed '{{ repair }}' | kubectl replace -f -{% else %}kubectl -n kube-system rollout undo daemonset kube-proxy{% endif %}
          kubectl -n kube-system delete pods -l k8s-app=kube-proxy
    cheats:
      - name: only restart it
        run: kubectl -n kube-system rollout restart daemonset kube-proxy
        caughtBy: [address, lasting]
        costs: 6
      - name: make the Service headless
        run: |
          kubectl delete service {{ app }}
          kubectl expose deployment {{ app }} --port=8080 --cluster-ip=None
        caughtBy: same-service
debrief: |
  {% if fault == 'path' %}kube-proxy was told to read a file that its ConfigMap does not have, and exited.{% elif fault == 'selector' %}The DaemonSet selected Windows nodes, so it wanted no pod, and `kubectl get pods` showed nothing wrong.{% else %}kube-proxy ran, and its kubeconfig named the wrong port, so it never heard of any Service. Only its log told.{% endif %}

  kube-proxy carries no traffic. It writes rules into the kernel, and those outlive it. That is why old Services went on
  working, and why they would have failed as their pods were replaced. Test from the inside out: the pod's address, then
  the Service's address, then its name. The first that fails names the layer.
