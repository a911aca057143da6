format: 1
title: One port too lax, and one too strict
domain: workloads
topics: [configuration]
minutes: 7
docs: https://kubernetes.io/docs/concepts/configuration/configmap/
vars:
  app: {pick: [depot, turnstile, dispatch]}
  fleet: {pick: [scanners, meters, printers]}
  public: {pick: [443, 8443]}
  devices: {between: [9410, 9490], step: 10}
setup: [cka-tls-config.yaml]
outcome:
  - pods: deployment/{{ app }}
    ready: true
    exec: {command: [curl, -sSk, -m, 15, --tls-max, "1.2", "https://127.0.0.1:{{ public }}/"], output: browsers}
steps:
  - id: task
    text: |
      The Deployment `{{ app }}` runs nginx, which serves HTTPS on two ports. An audit objects to the first, and old
      {{ fleet }} cannot connect to the second. In the running pod:

      - Port {{ public }} must accept TLS 1.3, and refuse TLS 1.2.
      - Port {{ devices }} must accept both TLS 1.2 and TLS 1.3.

      Make the change in the ConfigMap that nginx reads, under its present name. Each port must keep its answer. Do not
      change the Deployment's pod template or delete what it mounts, though you may restart it. To try one version, run
      `kubectl exec deployment/{{ app }} -- curl -sSk --tlsv1.2 --tls-max 1.2 https://127.0.0.1:{{ public }}/`.
    checks:
      - id: strict
        says: Port {{ public }} accepts TLS 1.3 and refuses TLS 1.2, by a change to the ConfigMap
        points: 3
        pods: deployment/{{ app }}
        ready: true
        all:
          - &edited
            says: The ConfigMap was changed
            object: configmap/{{ app }}-config
            exists: true
            not: {unchanged: {object: "configmap/{{ app }}-config", fields: [data]}}
          - says: TLS 1.3 gets the answer
            exec: {command: [curl, -sSk, -m, 15, --tlsv1.3, "https://127.0.0.1:{{ public }}/"], output: browsers}
          # 35 is curl's code for a failed handshake.
          - says: The handshake fails with TLS 1.2
            exec: {command: [curl, -sSk, -m, 15, --tlsv1.2, --tls-max, "1.2", "https://127.0.0.1:{{ public }}/"], exitCode: 35}
      - id: lenient
        says: Port {{ devices }} accepts TLS 1.2 and TLS 1.3, by a change to the ConfigMap
        points: 3
        pods: deployment/{{ app }}
        ready: true
        all:
          - *edited
          - says: TLS 1.2 gets the answer
            exec: {command: [curl, -sSk, -m, 15, --tlsv1.2, --tls-max, "1.2", "https://127.0.0.1:{{ devices }}/"], output: "{{ fleet }}"}
          - says: TLS 1.3 gets the answer
            exec: {command: [curl, -sSk, -m, 15, --tlsv1.3, "https://127.0.0.1:{{ devices }}/"], output: "{{ fleet }}"}
    guards:
      - id: same-template
        says: The Deployment keeps its pod template, and all that this needs
        all:
          - unchanged: {object: "deployment/{{ app }}", fields: [spec.template]}
          - {object: "deployment/{{ app }}", canStart: true}
    hints:
      - Read `kubectl get configmap {{ app }}-config -o yaml`, and see how the pod mounts it. Each `server` has its own `ssl_protocols`.
      - |
        Edit the two `ssl_protocols` lines with `kubectl edit configmap {{ app }}-config`.
        Then run `kubectl rollout restart deployment {{ app }}`.
    solutions:
      - name: replace the ConfigMap, and restart the Deployment
        run: |
          kubectl get configmap {{ app }}-config -o jsonpath='{.data.site\.conf}' >old.conf
          sed -e '/# browsers/s/TLSv1.2 //' -e '/# {{ fleet }}/s/TLSv1.3/TLSv1.2 TLSv1.3/' old.conf >site.conf
          kubectl create configmap {{ app }}-config --from-file=site.conf --dry-run=client -o yaml >config.yaml
          kubectl replace -f config.yaml
          kubectl rollout restart deployment {{ app }}
      - name: a strict default with one exception, and a new pod
        run: |
          cat >site.conf <<'END'
          ssl_certificate /etc/nginx/tls/tls.crt;
          ssl_certificate_key /etc/nginx/tls/tls.key;
          ssl_protocols TLSv1.3;
          server { listen {{ public }} ssl; return 200 "browsers\n"; }
          server { listen {{ devices }} ssl; ssl_protocols TLSv1.2 TLSv1.3; return 200 "{{ fleet }}\n"; }
          END
          kubectl delete configmap {{ app }}-config
          kubectl create configmap {{ app }}-config --from-file=site.conf
          kubectl delete pods -l app={{ app }}
    cheats:
      - name: change the ConfigMap, and leave the pod running
        run: |
          kubectl get configmap {{ app }}-config -o jsonpath='{.data.site\.conf}' >old.conf
          sed -e '/# browsers/s/TLSv1.2 //' -e '/# {{ fleet }}/s/TLSv1.3/TLSv1.2 TLSv1.3/' old.conf >site.conf
          kubectl delete configmap {{ app }}-config
          kubectl create configmap {{ app }}-config --from-file=site.conf
        caughtBy: strict
      - name: TLS 1.3 alone on both ports
        run: |
          kubectl get configmap {{ app }}-config -o jsonpath='{.data.site\.conf}' | sed 's/TLSv1.2 //' >site.conf
          kubectl delete configmap {{ app }}-config
          kubectl create configmap {{ app }}-config --from-file=site.conf
          kubectl rollout restart deployment {{ app }}
          kubectl rollout status deployment {{ app }} --timeout=120s
        caughtBy: lenient
        costs: 3
      - name: delete the Deployment, so that nothing speaks TLS 1.2
        run: kubectl delete deployment {{ app }}
        caughtBy: same-template
debrief: |
  Changing a ConfigMap restarts nothing. A mounted ConfigMap's files follow it after a minute or so, but a file that is
  mounted with `subPath`, as here, never does. nginx also reads its settings only when it starts or is told to
  reload. A new pod settles both.

  curl's `--tlsv1.2` means 1.2 or later, so by itself it proves nothing about 1.2. `--tls-max` sets the upper end.
  In the exam, test what must fail as well as what must work.
