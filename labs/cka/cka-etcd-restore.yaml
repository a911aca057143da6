format: 1
title: An application was deleted for good
domain: architecture
topics: [lifecycle, sick-components]
minutes: 12
docs: https://kubernetes.io/docs/tasks/administer-cluster/configure-upgrade-etcd/
needs: [control-plane]
vars:
  app: {pick: [ledger, billing, payroll, invoices, refunds]}
  entries: {between: [1000, 9999]}
  good: {pick: [amber, cedar]}
  bad: {pick: [birch, alder, delta]}
  tls: --cacert /etc/kubernetes/pki/etcd/ca.crt --cert /etc/kubernetes/pki/etcd/server.crt --key /etc/kubernetes/pki/etcd/server.key
  # `uid` prints the UID of an object, given its path.
  uid: >-
    get() { curl -ks -m 20 --cert /etc/kubernetes/pki/apiserver-kubelet-client.crt --key /etc/kubernetes/pki/apiserver-kubelet-client.key "https://127.0.0.1:6443/$1"; };
    uid() { get "$1" | jq -r .metadata.uid; }
  # One object is read from etcd, and a list from the API server's cache, so the two can disagree.
  listed: >-
    listed() { get "${1%/*}" | grep -q "$2" || { echo "etcd has it, and kubectl gets it by name, but the API server's cache is stale: restart kube-apiserver, and then the kubelet"; exit 1; }; }
  records: api/v1/namespaces/{{ namespace }}/configmaps/{{ app }}-records
  workload: apis/apps/v1/namespaces/{{ namespace }}/deployments/{{ app }}
timeout: 5m
setup:
  - cka-own-records.yaml
  - cka-own-web.yaml
  - run: |
      ssh controlplane bash -e <<'END'
      mkdir -p /var/backups/etcd /var/lib/podlab
      {{ uid }}
      uid {{ records }} >/var/lib/podlab/records.uid
      uid {{ workload }} >/var/lib/podlab/workload.uid
      etcdctl {{ tls }} snapshot save /var/backups/etcd/{{ good }}.db
      END
      kubectl delete configmap/{{ app }}-records deployment/{{ app }}
      ssh controlplane 'etcdctl {{ tls }} snapshot save /var/backups/etcd/{{ bad }}.db && touch /var/backups/etcd/*'
steps:
  - id: task
    text: |
      The Deployment `{{ app }}` and the ConfigMap `{{ app }}-records` were deleted from the namespace
      `{{ namespace }}`, and nobody has their manifests. `/var/backups/etcd` on the node has two snapshots of etcd.
      The older one is from before the accident, but the files' times say nothing. Work on the node:
      `ssh controlplane` in podlab's shell, or `podlab node controlplane`.

      Restore the cluster from the right snapshot. The very same two objects must be back, and not copies of them,
      and the pod of `{{ app }}` must be Ready.
    checks:
      - id: records
        says: The original ConfigMap is back
        points: 3
        all:
          - {object: "configmap/{{ app }}-records", exists: true}
          - says: It is the original
            script:
              node: controlplane
              run: |
                {{ uid }}
                {{ listed }}
                original=$(cat /var/lib/podlab/records.uid)
                [ "$(uid {{ records }})" = "$original" ] || { echo "the original ConfigMap is not there"; exit 1; }
                listed {{ records }} "$original"
                echo "it is the original"
      - id: workload
        says: The original Deployment is back, and its pod is Ready
        points: 3
        all:
          - {pods: "deployment/{{ app }}", ready: true}
          - says: It is the original
            script:
              node: controlplane
              run: |
                {{ uid }}
                {{ listed }}
                original=$(cat /var/lib/podlab/workload.uid)
                [ "$(uid {{ workload }})" = "$original" ] || { echo "the original Deployment is not there"; exit 1; }
                listed {{ workload }} "$original"
                echo "it is the original"
    hints:
      - "`etcdutl snapshot status -w table FILE` shows a snapshot's revision, which only ever grows."
      - |
        Move all four manifests out of `/etc/kubernetes/manifests`, so that nothing remembers the newer state. Restore with
        `etcdutl snapshot restore /var/backups/etcd/{{ good }}.db --data-dir DIR`, have etcd's `etcd-data` volume
        lead to that folder, move the manifests back, and restart the kubelet.
    solutions:
      - name: stop the control plane, and restore into a new folder
        run: |
          ssh controlplane bash -e <<'END'
          mkdir /root/stopped
          mv /etc/kubernetes/manifests/*.yaml /root/stopped/
          etcdutl snapshot restore /var/backups/etcd/{{ good }}.db --data-dir /var/lib/etcd-restored
          sed -i 's|path: /var/lib/etcd$|path: /var/lib/etcd-restored|' /root/stopped/etcd.yaml
          while pgrep -x 'etcd|kube-apiserver' >/dev/null; do sleep 2; done
          mv /root/stopped/*.yaml /etc/kubernetes/manifests/
          systemctl restart kubelet
          END
      - name: swap the data folder, and have the kubelet start everything again
        run: |
          ssh controlplane bash -e <<'END'
          etcdutl snapshot restore /var/backups/etcd/{{ good }}.db --data-dir /var/lib/etcd-restored --bump-revision 1000000 --mark-compacted
          systemctl stop kubelet
          pkill -KILL -x 'etcd|kube-apiserver|kube-controller|kube-scheduler'
          mv /var/lib/etcd /var/lib/etcd-before
          mv /var/lib/etcd-restored /var/lib/etcd
          systemctl start kubelet
          END
    cheats:
      - name: make the objects again by hand
        run: |
          kubectl create configmap {{ app }}-records --from-literal=entries={{ entries }}
          kubectl create deployment {{ app }} --image=busybox:1.37 -- sleep infinity
        caughtBy: records
        costs: 6
      - name: restore into a folder that etcd does not use
        run: ssh controlplane etcdutl snapshot restore /var/backups/etcd/{{ good }}.db --data-dir /var/lib/etcd-restored
        caughtBy: workload
    acceptedMutants:
      - mutant: "gutted deployment/*: web runs another command"
        because: The text asks for the original object and a Ready pod, and forbids no later change to it.
      - mutant: "same deployment/*: deleted and made again"
        because: The text asks for the very same object, and not a copy.
debrief: |
  `{{ good }}.db` had the lower revision. A restore only writes a new data folder. The cluster changes when etcd starts
  on that folder, and what decides that is the `hostPath` of the volume `etcd-data`. `--data-dir` in the manifest is a
  path inside the container.

  Stop the API server first, or restart it afterwards: it serves lists from a cache, which would keep the newer state.
  Restart the kubelet too, or it takes the restored pod for the one that it has already ended, and never starts it.
  `--bump-revision` with `--mark-compacted` makes every controller list afresh. Whatever was made after the snapshot is
  lost, in every namespace.

  While the API server is down, `kubectl` tells you nothing. Watch with `crictl ps`. Wherever that is missing,
  `ctr -n k8s.io tasks list` and the files in `/var/log/pods` show the same.
