format: 1
title: Reachable by address, and not by name
domain: troubleshooting
topics: [sick-networking, coredns]
minutes: 7
docs: https://kubernetes.io/docs/concepts/services-networking/dns-pod-service/
needs: [dns]
vars:
  client: {pick: [checkout, planner, reporter, kiosk]}
  service: {pick: [rates, routes, quotes, weather]}
  port: {between: [8100, 8900], step: 100}
  resolverFault: {pick: [policy, nameserver]}
  nameFault: {pick: [namespace, suffix, deployment]}
  wrongName: "{% if nameFault == 'namespace' %}{{ service }}.default.svc{% elif nameFault == 'suffix' %}{{ service }}.{{ namespace }}{% else %}{{ service }}-server.{{ namespace }}.svc{% endif %}.cluster.local"
setup: [cka-bad-address.yaml]
outcome:
  - pods: deployment/{{ client }}
    connects: {to: "service/{{ service }}", port: 80, path: /}
steps:
  - id: task
    text: |
      The Deployment `{{ client }}` calls the host that its variable `BACKEND_HOST` names, over HTTP
      on port 80. The calls should reach the Service `{{ service }}`, and fail with `bad address`.
      The cluster's DNS server is healthy. Repair `{{ client }}`, so that in its pod:

      - the Service's fully qualified name resolves, and answers,
      - `BACKEND_HOST` is one of the Service's own DNS names, short or long,
      - a request to `http://$BACKEND_HOST/` gets the Service's answer.

      Use no `hostAliases`, and do not rely on a file edited in the running pod.
      Keep the image and command of `{{ client }}`.
    checks:
      - id: resolves
        says: The pod reaches the Service by its fully qualified name, as its replacement would
        points: 2
        conceal: true
        pods: deployment/{{ client }}
        connects: {host: "{{ service }}.{{ namespace }}.svc.cluster.local", port: 80, path: /}
        # The name server must come from the pod's spec, since an edited `resolv.conf` goes with the pod.
        any:
          - fields: {spec.dnsPolicy: {oneOf: [ClusterFirst, ClusterFirstWithHostNet]}}
          - fields: {"spec.dnsConfig.nameservers[?@!='127.0.0.53']": {set: true}}
      - id: named
        says: BACKEND_HOST is a DNS name of the Service
        points: 2
        pods: deployment/{{ client }}
        exec:
          command: [sh, -c, 'echo "$BACKEND_HOST"']
          output: {matches: '^{{ service }}(\.{{ namespace }}(\.svc(\.cluster\.local\.?)?)?)?(:80)?$'}
      # An address in the variable would be answered too, with no DNS at all.
      - id: answers
        says: A request to the name in BACKEND_HOST gets the Service's answer
        points: 2
        pods: deployment/{{ client }}
        exec:
          command: [sh, -c, 'echo "$BACKEND_HOST"; wget -q -T 4 -O- "http://$BACKEND_HOST/"']
          output: {matches: '\A{{ service }}\b', contains: "{{ service }} for today"}
    guards:
      - id: same-client
        says: It is the same program, with no hostAliases
        all:
          - unchanged: {object: "deployment/{{ client }}", fields: [image, command, args]}
          - object: deployment/{{ client }}
            fields: {spec.template.spec.hostAliases: {set: false}}
    hints:
      - Run `kubectl exec deployment/{{ client }} -- cat /etc/resolv.conf`, and the same for `{{ service }}-server`.
      - A pod's `dnsPolicy` decides what is in that file. A Service's full name is `NAME.NAMESPACE.svc.cluster.local`.
      - |
        Run `kubectl edit deployment {{ client }}`. Set `dnsPolicy: ClusterFirst`, remove any `dnsConfig`, and set
        `BACKEND_HOST` to `{{ service }}`.
    solutions:
      - name: use the cluster's DNS, and the short name
        run: |
          kubectl patch deployment {{ client }} -p '{"spec": {"template": {"spec": {
            "dnsPolicy": "ClusterFirst", "dnsConfig": null,
            "containers": [{"name": "app", "env": [{"name": "BACKEND_HOST", "value": "{{ service }}"}]}]}}}}'
      - name: leave the policy to its default, and use the full name
        run: |
          kubectl patch deployment {{ client }} -p '{"spec": {"template": {"spec": {
            "dnsPolicy": null, "dnsConfig": null, "containers": [{"name": "app",
            "env": [{"name": "BACKEND_HOST", "value": "{{ service }}.{{ namespace }}.svc.cluster.local"}]}]}}}}'
    cheats:
      - name: call the cluster IP
        run: |
          kubectl set env deployment/{{ client }} \
            BACKEND_HOST="$(kubectl get service {{ service }} -o jsonpath='{.spec.clusterIP}')"
        caughtBy: [named, answers]
      - name: put the names in the pod's hosts file
        run: |
          address=$(kubectl get service {{ service }} -o jsonpath='{.spec.clusterIP}')
          kubectl patch deployment {{ client }} -p '{"spec": {"template": {"spec": {"hostAliases": [{"ip": "'"$address"'",
            "hostnames": ["{{ wrongName }}", "{{ service }}.{{ namespace }}.svc.cluster.local"]}]}}}}'
        caughtBy: same-client
      - name: copy a working resolv.conf into the running pod
        run: |
          old=$(kubectl get pods -l app={{ client }} -o name)
          kubectl set env deployment/{{ client }} BACKEND_HOST={{ service }}
          kubectl rollout status deployment/{{ client }}
          kubectl delete "$old" --ignore-not-found
          working=$(kubectl exec deployment/{{ service }}-server -- cat /etc/resolv.conf)
          kubectl exec deployment/{{ client }} -- sh -c 'echo "$0" >/etc/resolv.conf' "$working"
        caughtBy: resolves
    acceptedMutants:
      - mutant: "incomplete deployment/*: spec.dnsConfig left in"
        because: With `ClusterFirst`, the cluster's name server comes first, and answers.
debrief: |
  {% if resolverFault == 'policy' -%}
  The pod had `dnsPolicy: Default`, which copies the node's resolver and knows no Service. Despite its name, it
  is not the default: `ClusterFirst` is.
  {%- else -%}
  The pod had `dnsPolicy: None`, and a `dnsConfig` with a name server at which nothing answers. `ClusterFirst`,
  the default, gives it the cluster's server and search list.
  {%- endif %}

  The name was wrong too: it {% if nameFault == 'namespace' %}pointed into the namespace `default`{% elif nameFault == 'suffix' %}lacked `.svc`{% else %}was the Deployment's, and Deployments have no DNS name{% endif %}. A Service is
  `NAME.NAMESPACE.svc.cluster.local`, and the search list lets a pod in the same namespace say `NAME`.

  In the exam, try the cluster IP, then the full name, then the name that the program uses. The first that fails
  tells you whether to look at the Service, at `/etc/resolv.conf`, or at the program's settings.
