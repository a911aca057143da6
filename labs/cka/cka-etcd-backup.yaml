format: 1
title: Last night's backup never ran
domain: architecture
topics: [lifecycle]
minutes: 5
docs: https://kubernetes.io/docs/tasks/administer-cluster/configure-upgrade-etcd/
needs: [control-plane]
vars:
  app: {pick: [ledger, billing, payroll, invoices, refunds]}
  entries: {between: [1000, 9999]}
  name: {pick: [before-change, manual, latest, rescue]}
  snapshot: /var/backups/etcd/{{ name }}.db
  finding: /var/backups/etcd/{{ name }}.revision
  tls: --cacert /etc/kubernetes/pki/etcd/ca.crt --cert /etc/kubernetes/pki/etcd/server.crt --key /etc/kubernetes/pki/etcd/server.key
setup:
  - run: |
      ssh controlplane bash -e <<'END'
      mkdir -p /var/backups/etcd /var/lib/podlab
      etcdctl {{ tls }} snapshot save /var/backups/etcd/last-week.db
      cp /etc/kubernetes/manifests/etcd.yaml /var/lib/podlab/
      END
  - cka-own-records.yaml
steps:
  - id: task
    text: |
      The only backup of this cluster's etcd is from before `{{ app }}` was installed. Work on the node:
      `ssh controlplane` in podlab's shell, or `podlab node controlplane`.

      1. Have etcd itself write a snapshot of its present state to `{{ snapshot }}`. A copy of its
         data file will not do, since that has no checksum.
      2. Write that snapshot's revision, and nothing else, to `{{ finding }}`.

      Leave etcd's manifest as it is.
    checks:
      - id: snapshot
        says: The file is a whole snapshot of etcd's present state
        points: 4
        script:
          node: controlplane
          run: |
            fail() { echo "$1"; exit 1; }
            [ -f {{ snapshot }} ] || fail "there is no {{ snapshot }}"
            sum=$(head -c -32 {{ snapshot }} | sha256sum)
            [ "${sum%% *}" = "$(tail -c 32 {{ snapshot }} | od -An -v -tx1 | tr -d ' \n')" ] || fail "the file does not end with a snapshot's checksum"
            grep -qaF /{{ namespace }}/{{ app }}-records {{ snapshot }} || fail "the snapshot is from before {{ app }} was installed"
            echo "the snapshot is whole, and holds {{ app }}"
      - id: revision
        says: The second file holds the revision of that snapshot
        points: 2
        script:
          node: controlplane
          run: |
            fail() { echo "$1"; exit 1; }
            [ -f {{ finding }} ] || fail "there is no {{ finding }}"
            revision=$(etcdutl snapshot status -w json {{ snapshot }} 2>/dev/null | jq .revision) || :
            [ -n "$revision" ] || fail "there is no snapshot to compare it with"
            [ "$(tr -d ' \r\n' <{{ finding }})" = "$revision" ] || fail "it holds \"$(head -c 40 {{ finding }})\", which is not the snapshot's revision"
            echo "it holds $revision"
    guards:
      - id: same-etcd
        says: etcd's manifest is as it was
        script:
          node: controlplane
          run: cmp -s /etc/kubernetes/manifests/etcd.yaml /var/lib/podlab/etcd.yaml && echo "it is the same" || { echo "it has changed"; exit 1; }
    hints:
      - etcd wants a client certificate. Its manifest, `/etc/kubernetes/manifests/etcd.yaml`, names its address and its files.
      - |
        Run `etcdctl {{ tls }} snapshot save {{ snapshot }}`. Then
        `etcdutl snapshot status -w table {{ snapshot }}` shows the revision.
    solutions:
      - name: with etcd's own certificate
        run: |
          ssh controlplane bash -e <<'END'
          cd /etc/kubernetes/pki/etcd
          etcdctl --endpoints https://127.0.0.1:2379 --cacert ca.crt --cert server.crt --key server.key snapshot save {{ snapshot }}
          etcdutl snapshot status -w json {{ snapshot }} | jq .revision >{{ finding }}
          END
      - name: with the API server's certificate, named in the environment
        run: |
          ssh controlplane bash -e <<'END'
          cd /etc/kubernetes/pki
          export ETCDCTL_CACERT=etcd/ca.crt ETCDCTL_CERT=apiserver-etcd-client.crt ETCDCTL_KEY=apiserver-etcd-client.key
          etcdctl snapshot save {{ snapshot }}
          etcdutl snapshot status {{ snapshot }} | cut -d , -f 2 >{{ finding }}
          END
    cheats:
      - name: copy last week's snapshot
        run: |
          ssh controlplane bash -e <<'END'
          cp /var/backups/etcd/last-week.db {{ snapshot }}
          etcdutl snapshot status -w json {{ snapshot }} | jq .revision >{{ finding }}
          END
        caughtBy: snapshot
        costs: 4
      - name: copy the data file, and edit the manifest
        run: |
          ssh controlplane bash -e <<'END'
          cp /var/lib/etcd/member/snap/db {{ snapshot }}
          echo '# Backed up by hand.' >>/etc/kubernetes/manifests/etcd.yaml
          END
        caughtBy: [snapshot, same-etcd]
      - name: write down the snapshot's hash in place of its revision
        run: |
          ssh controlplane bash -e <<'END'
          etcdctl {{ tls }} snapshot save {{ snapshot }}
          etcdutl snapshot status {{ snapshot }} | cut -d , -f 1 >{{ finding }}
          END
        caughtBy: revision
debrief: |
  etcd holds every object of the cluster, Secrets included, so its snapshot is both the whole backup and a secret.
  `etcdctl snapshot save` asks the running server for a consistent copy, and ends it with a checksum that a restore
  verifies. `etcdutl` works on files, and needs no server.

  In the exam, do not recall the paths: read `--trusted-ca-file`, `--cert-file`, `--key-file` and
  `--listen-client-urls` from etcd's manifest. A command that hangs has the wrong address or no certificate. An
  `etcdctl` older than 3.4 also needs `ETCDCTL_API=3`.
