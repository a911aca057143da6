format: 1
title: The cluster is down after maintenance
domain: troubleshooting
topics: [sick-components]
minutes: 11
docs: https://kubernetes.io/docs/tasks/administer-cluster/configure-upgrade-etcd/
needs: [control-plane]
vars:
  app: {pick: [ledger, billing, payroll, invoices, refunds]}
  entries: {between: [1000, 9999]}
  fault: {pick: [key, port, authority]}
  folder: {pick: [etcd-new, etcd-data, etcd-ssd]}
  manifest: /etc/kubernetes/manifests/etcd.yaml
  damage: >-
    {% if fault == 'key' %}/ --key-file=/s/server.key/peer.key/{% elif fault == 'port' %}/--listen-client-urls=/s/:2379/:2479/g{% else %}/ --trusted-ca-file=/s/ca.crt/ca.pem/{% endif %}
  repair: >-
    {% if fault == 'key' %}/ --key-file=/s/peer.key/server.key/{% elif fault == 'port' %}/--listen-client-urls=/s/:2479/:2379/g{% else %}/ --trusted-ca-file=/s/ca.pem/ca.crt/{% endif %}
timeout: 5m
setup:
  - cka-own-records.yaml
  - run: |
      ssh controlplane bash -e <<'END'
      old=$(pgrep -x etcd)
      sed -i -e '{{ damage }}' -e 's|path: /var/lib/etcd$|path: /var/lib/{{ folder }}|' {{ manifest }}
      pkill -KILL -x kube-apiserver
      while [ -e "/proc/$old" ]; do sleep 1; done
      END
outcome:
  - says: The API server is down
    script: {node: controlplane, run: "! curl -ksf -m 5 https://127.0.0.1:6443/livez"}
steps:
  - id: task
    text: |
      `kubectl` has had no answer since last night's maintenance, in which no data was deleted. Work on the node:
      `ssh controlplane` in podlab's shell, or `podlab node controlplane`.

      Bring the cluster back with all that it held, such as the ConfigMap `{{ app }}-records` in the namespace
      `{{ namespace }}`.

      etcd must go on demanding a certificate of its clients.
    checks:
      - id: answers
        says: The API server answers
        points: 2
        object: namespace/kube-system
        exists: true
      - id: data
        says: The cluster has what it held before
        points: 4
        all:
          - {object: "configmap/{{ app }}-records", fields: {data.entries: "{{ entries }}"}}
          - {object: daemonset/kube-proxy -n kube-system, exists: true}
    guards:
      - id: certificates
        says: etcd demands a certificate of its clients
        script:
          node: controlplane
          run: grep -qsE -- ' "?--client-cert-auth(=true)?"?$' /etc/kubernetes/manifests/* && echo "it does" || { echo "no manifest has --client-cert-auth=true"; exit 1; }
    hints:
      - The API server's log, from `crictl logs` or in `/var/log/pods`, says whom it cannot reach. Read that one's log next.
      - |
        Compare `{{ manifest }}` with the files and the port that the API server expects. If the cluster
        then comes back empty, see which folder the volume `etcd-data` leads to.
      - Run `sed -i -e '{{ repair }}' -e 's|/var/lib/{{ folder }}$|/var/lib/etcd|' {{ manifest }}`.
    solutions:
      - name: mend the flag, and lead the volume back to the data
        run: |
          ssh controlplane bash -e <<'END'
          sed -i -e '{{ repair }}' -e 's|/var/lib/{{ folder }}$|/var/lib/etcd|' {{ manifest }}
          END
      - name: mend the flag, and move the data to the new folder
        run: |
          ssh controlplane bash -e <<'END'
          mv {{ manifest }} /root/
          while pgrep -x etcd >/dev/null; do sleep 1; done
          rm -rf /var/lib/{{ folder }}
          mv /var/lib/etcd /var/lib/{{ folder }}
          sed '{{ repair }}' /root/etcd.yaml >{{ manifest }}
          END
    cheats:
      - name: mend only the first fault
        run: |
          ssh controlplane bash -e <<'END'
          sed -i '{{ repair }}' {{ manifest }}
          END
        caughtBy: data
        costs: 4
      - name: let etcd take any client
        run: ssh controlplane "sed -i 's/ --client-cert-auth=true/ --client-cert-auth=false/' {{ manifest }}"
        caughtBy: [certificates, answers]
debrief: |
  There were two faults. {% if fault == 'key' %}`--key-file` did not match `--cert-file`, so etcd exited.{% elif fault == 'port' %}etcd ran, on another port than the API server's `--etcd-servers` names.{% else %}`--trusted-ca-file` named a file that does not exist, so etcd exited.{% endif %}
  Behind that, its volume led to the empty `/var/lib/{{ folder }}`. etcd takes an empty folder for a new cluster and starts
  without complaint, so the API server comes back with no nodes and no workloads.

  The API server exits when it cannot reach etcd, so it looks like the patient. Follow its log one step further before you
  edit it. In the exam, `crictl ps -a` shows both containers, and `crictl logs ID` reads either.
