format: 1
title: No name resolves in any pod
domain: networking
topics: [coredns, sick-networking]
minutes: 9
docs: https://kubernetes.io/docs/tasks/administer-cluster/dns-debugging-resolution/
needs: [control-plane]
vars:
  app: {pick: [gallery, search, reviews, basket, tickets]}
  host: {pick: [mainframe, archive, printer, mail]}
  last: {between: [10, 99]}
  fault: {pick: [domain, selector]}
  name: "{{ host }}.office.example"
  address: 198.51.100.{{ last }}
  add: >-
    s|^\( *\)ready$|&\n\1hosts {\n\1   {{ address }} {{ name }}\n\1   fallthrough\n\1}|
  mend: s/cluster.lokal/cluster.local/
  selector: >-
    kubectl -n kube-system patch service kube-dns -p '{"spec": {"selector": {"k8s-app": "kube-dns"}}}'
timeout: 4m
setup:
  - cka-own-web.yaml
  - cka-own-client.yaml
  - run: |
      {% if fault == 'domain' %}kubectl -n kube-system get configmap coredns -o yaml | sed '/kubernetes cluster.local/s/cluster.local/cluster.lokal/' | kubectl replace -f -
      kubectl -n kube-system delete pods -l k8s-app=kube-dns --grace-period=1
      {% else %}kubectl -n kube-system patch service kube-dns -p '{"spec": {"selector": {"k8s-app": "coredns"}}}'{% endif %}
outcome:
  - {pods: deployment/coredns -n kube-system, ready: true}
  - {pods: deployment/client, connects: {to: "service/{{ app }}", port: 80, path: /}}
  - {pods: deployment/client, connects: {host: "{{ app }}", port: 80, works: false}}
steps:
  - id: task
    text: |
      Pods reach Services by address, and not by name. This task has a cluster of its own, so its DNS is yours to change.

      1. Mend cluster DNS. The pod of `client`, in `{{ namespace }}`, must reach `http://{{ app }}`.
      2. Have cluster DNS answer `{{ name }}` with `{{ address }}`.

      Do not change the pod template of `client`.
    checks:
      - id: services
        says: Cluster DNS answers for Services
        points: 3
        lag: 20s
        pods: deployment/client
        all:
          - exec: {command: [nslookup, -type=a, "{{ app }}.{{ namespace }}.svc.cluster.local."]}
          - connects: {host: "{{ app }}", port: 80, path: /}
      - id: record
        says: Cluster DNS answers `{{ name }}` with `{{ address }}`
        points: 3
        lag: 20s
        pods: deployment/client
        exec: {command: [nslookup, -type=a, "{{ name }}."], output: {contains: "Address: {{ address }}"}}
    guards:
      - id: same-client
        says: The client keeps its pod template
        unchanged: {object: deployment/client, fields: [spec.template]}
    hints:
      - |
        Follow a query: the pod's `/etc/resolv.conf`, the Service `kube-dns` and its EndpointSlice, then the ConfigMap
        `coredns`. A time-out is a Service with no endpoints, and a quick refusal is CoreDNS itself.
      - |
        Add a `hosts` block with `{{ address }} {{ name }}` and `fallthrough` to the Corefile. Then run
        `kubectl -n kube-system rollout restart deployment coredns`.
    solutions:
      - name: a hosts block in the main server
        run: |
          {% if fault == 'selector' %}{{ selector }}
          {% endif %}kubectl -n kube-system get configmap coredns -o yaml | sed -e '{{ mend }}' -e '{{ add }}' | kubectl replace -f -
          kubectl -n kube-system rollout restart deployment coredns
      - name: a server of its own for that name
        run: |
          {% if fault == 'selector' %}{{ selector }}
          {% endif %}kubectl -n kube-system get configmap coredns -o 'jsonpath={.data.Corefile}' | sed '{{ mend }}' >Corefile
          printf 'office.example:53 {\n    hosts {\n        {{ address }} {{ name }}\n    }\n}\n' >>Corefile
          kubectl -n kube-system create configmap coredns --from-file=Corefile --dry-run=client -o yaml | kubectl replace -f -
          kubectl -n kube-system delete pods -l k8s-app=kube-dns
    cheats:
      - name: write both names into the pod's hosts file
        run: |
          kubectl label deployment client patched=by-hand
          address=$(kubectl get service {{ app }} -o 'jsonpath={.spec.clusterIP}')
          kubectl exec deployment/client -- sh -c "printf '$address {{ app }}\n{{ address }} {{ name }}\n' >>/etc/hosts"
        caughtBy: [services, record]
        costs: 6
      - name: give the client a host alias
        run: |
          kubectl patch deployment client -p '{"spec": {"template": {"spec": {"hostAliases": [{"ip": "{{ address }}", "hostnames": ["{{ name }}"]}]}}}}'
        caughtBy: same-client
debrief: |
  {% if fault == 'domain' %}The `kubernetes` plugin served `cluster.lokal`, and the kubelet tells pods to search `cluster.local`. CoreDNS was Ready, and passed every such query upstream.{% else %}The Service `kube-dns` selected `k8s-app=coredns`. The pods are called coredns, but their label is still `k8s-app=kube-dns`, so it had no endpoints.{% endif %}

  Without `fallthrough`, a `hosts` block answers for every name, and Services stop resolving. CoreDNS reloads a changed
  ConfigMap within about two minutes, and a restart is quicker. Save the ConfigMap to a file before you edit it: a Corefile
  that does not parse keeps the new pods from starting.
