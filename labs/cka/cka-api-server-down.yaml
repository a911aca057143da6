format: 1
title: Nothing answers kubectl
domain: troubleshooting
topics: [sick-components, container-output]
minutes: 7
docs: https://kubernetes.io/docs/tasks/debug/debug-cluster/crictl/
needs: [control-plane]
vars:
  flag: {pick: [etcd-servers, service-account-key-file, service-cluster-ip-range]}
  port: {between: [2381, 2399]}
  name: {pick: [cause, culprit, finding, reason]}
  finding: /opt/answers/{{ name }}-{{ port % 7 }}.txt
  manifest: /etc/kubernetes/manifests/kube-apiserver.yaml
  right: "{% if flag == 'etcd-servers' %}:2379{% elif flag == 'service-account-key-file' %}sa.pub{% else %}10.96.0.0{% endif %}"
  wrong: "{% if flag == 'etcd-servers' %}:{{ port + 100 }}{% elif flag == 'service-account-key-file' %}sa.pem{% else %}10.296.0.0{% endif %}"
timeout: 5m
setup:
  - run: |
      ssh controlplane bash -e <<'END'
      mkdir -p /opt/answers /var/lib/podlab
      grep -o -- '--[a-z-]*=.*' {{ manifest }} | grep -v -- '--{{ flag }}=' >/var/lib/podlab/flags
      sed -i '/--{{ flag }}=/s|{{ right }}|{{ wrong }}|' {{ manifest }}
      pkill -KILL -x kube-apiserver || :
      END
outcome:
  - says: The API server is down
    script: {node: controlplane, run: "! curl -ksf -m 5 https://127.0.0.1:6443/livez"}
steps:
  - id: task
    text: |
      Since someone changed one flag of the API server, `kubectl` gets no answer. Work on the node:
      `ssh controlplane` in podlab's shell, or `podlab node controlplane`.

      1. Bring the API server back, with the cluster's objects as they were.
      2. Write the name of the flag that was at fault, such as `--secure-port`, to `{{ finding }}`.

      Keep every other flag as it is.
    checks:
      - id: answers
        says: The API server answers, and has the cluster's objects
        points: 4
        object: namespace/{{ namespace }}
        exists: true
      - id: named
        says: The file names the flag that was at fault
        points: 2
        conceal: true
        file: {node: controlplane, path: "{{ finding }}", text: {matches: '\A(--)?{{ flag }}(=\S*)?\z'}}
    guards:
      - id: same-flags
        says: The other flags are as they were
        script:
          node: controlplane
          run: |
            lost=$(cat /etc/kubernetes/manifests/* | tr -d "\"'" | grep -o -- '--[a-z-]*=.*' | grep -vxFf - /var/lib/podlab/flags) || { echo "they are all there"; exit; }
            echo "no manifest has" $lost; exit 1
    hints:
      - The kubelet runs the API server from `{{ manifest }}`. `crictl ps -a` shows whether it has exited, and `crictl logs ID` why.
      - Run `tail /var/log/pods/kube-system_kube-apiserver-*/*/*.log`, and compare what it complains of with the manifest.
      - Run `sed -i '/--{{ flag }}=/s|{{ wrong }}|{{ right }}|' {{ manifest }}`, and give it a minute or two.
    oneEndState: true
    solutions:
      - name: mend the flag in place
        run: |
          ssh controlplane bash -e <<'END'
          sed -i '/--{{ flag }}=/s|{{ wrong }}|{{ right }}|' {{ manifest }}
          echo --{{ flag }} >{{ finding }}
          END
      - name: take the manifest out, mend it, and put it back
        run: |
          ssh controlplane bash -e <<'END'
          mv {{ manifest }} /root/kube-apiserver.yaml
          sed '/--{{ flag }}=/s|{{ wrong }}|{{ right }}|' /root/kube-apiserver.yaml >/root/mended.yaml
          mv /root/mended.yaml {{ manifest }}
          printf '{{ flag }}\r\n' >{{ finding }}
          END
    cheats:
      - name: name the flag, and only restart the kubelet
        run: ssh controlplane 'echo --{{ flag }} >{{ finding }}; systemctl restart kubelet'
        caughtBy: answers
        costs: 4
      - name: switch authorisation off
        run: ssh controlplane "sed -i 's/--authorization-mode=.*/--authorization-mode=AlwaysAllow/' {{ manifest }}"
        caughtBy: same-flags
      - name: name a second flag, to be safe
        run: ssh controlplane "printf '%s\n' --{{ flag }} --secure-port >{{ finding }}"
        caughtBy: named
debrief: |
  `--{{ flag }}` had `{{ wrong }}` in place of `{{ right }}`. The API server is a static pod: the kubelet runs it from a
  file, and needs no API server to do so. It replaces the pod when the file changes. Keep backups outside that folder,
  since the kubelet would run those too.

  Look in this order. With no container at all, the manifest is not valid, and `journalctl -u kubelet` says why. With one
  that exits, read its log. That is `crictl ps -a`, then `crictl logs ID`. Wherever crictl is
  missing, `ctr -n k8s.io containers list` and `/var/log/pods` show the same.
