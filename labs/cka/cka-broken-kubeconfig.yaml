format: 1
title: One kubeconfig gets nowhere
domain: troubleshooting
topics: [sick-nodes, rbac]
minutes: 9
docs: https://kubernetes.io/docs/tasks/debug/debug-cluster/troubleshoot-kubectl/
needs: [control-plane]
vars:
  user: {pick: [auditor, deployer, reporter, on-call, tester]}
  port: {between: [6444, 6460]}
  second: {pick: [authority, user]}
  file: /opt/access/{{ user }}.conf
  as: kubectl --kubeconfig {{ file }} --request-timeout=20s
setup:
  - run: |
      kubectl create rolebinding {{ user }} --clusterrole=view --user={{ user }}
      ssh controlplane bash -e <<'END'
      mkdir -p /opt/access
      kubeadm kubeconfig user --client-name {{ user }} >{{ file }}
      sed -i -E 's/(server: .*):6443/\1:{{ port }}/' {{ file }}
      {% if second == 'authority' %}sed -i "s/certificate-authority-data: .*/certificate-authority-data: $(base64 -w 0 /etc/kubernetes/pki/etcd/ca.crt)/" {{ file }}
      {% else %}sed -i 's/^    user: {{ user }}$/    user: {{ user }}-old/' {{ file }}{% endif %}
      END
steps:
  - id: task
    text: |
      The cluster is well, and yet `kubectl --kubeconfig {{ file }} get pods` fails on the node. The file
      belongs to the user `{{ user }}`, who may read the namespace `{{ namespace }}`. Work on the node:
      `ssh controlplane` in podlab's shell, or `podlab node controlplane`.

      1. Mend the file, so that the API server knows its holder as `{{ user }}`.
      2. Make `{{ namespace }}` the namespace of its current context.

      It must go on verifying the server's certificate.
    checks:
      - id: known
        says: The API server knows the file's holder as `{{ user }}`
        points: 4
        script:
          node: controlplane
          run: "{{ as }} auth whoami -o 'jsonpath=the holder is {.status.userInfo.username}' 2>&1 | tail -n 1"
          output: {text: "the holder is {{ user }}"}
      - id: namespace
        says: Its current context is in the namespace `{{ namespace }}`
        points: 2
        script:
          node: controlplane
          run: "{{ as }} config view --minify -o 'jsonpath=its namespace is \"{..namespace}\"'"
          output: {text: 'its namespace is "{{ namespace }}"'}
    guards:
      - id: verifies
        says: The file verifies the server's certificate
        not:
          says: It skips the verification
          file: {node: controlplane, path: "{{ file }}", text: {matches: 'insecure-skip-tls-verify"?: *true'}}
    hints:
      - Read one error at a time. `/etc/kubernetes/admin.conf` works, so compare its `clusters` entry with this file's.
      - |
        The port is 6443. {% if second == 'authority' %}The server's certificate is signed by `/etc/kubernetes/pki/ca.crt`, which
        `kubectl config set-cluster` embeds with `--certificate-authority` and `--embed-certs`.{% else %}The context names a user that the file does not have.{% endif %}
    solutions:
      - name: mend it with kubectl config
        run: |
          ssh controlplane bash -e <<'END'
          export KUBECONFIG={{ file }}
          cluster=$(kubectl config get-clusters | tail -n 1)
          sed -i 's/:{{ port }}$/:6443/' {{ file }}
          kubectl config set-cluster "$cluster" --certificate-authority /etc/kubernetes/pki/ca.crt --embed-certs
          kubectl config set-context --current --user {{ user }} --namespace {{ namespace }}
          END
      - name: have kubeadm issue it again
        run: |
          ssh controlplane bash -e <<'END'
          kubeadm kubeconfig user --client-name {{ user }} >{{ file }}
          kubectl --kubeconfig {{ file }} config set-context --current --namespace {{ namespace }}
          END
    cheats:
      - name: hand out the administrator's file
        run: |
          ssh controlplane bash -e <<'END'
          cp /etc/kubernetes/admin.conf {{ file }}
          kubectl --kubeconfig {{ file }} config set-context --current --namespace {{ namespace }}
          END
        caughtBy: known
        costs: 4
      - name: skip the verification
        run: |
          ssh controlplane bash -e <<'END'
          sed -i -e 's/:{{ port }}$/:6443/' -e 's/certificate-authority-data: .*/insecure-skip-tls-verify: true/' {{ file }}
          END
        caughtBy: verifies
      - name: set the namespace on a context that is not the current one
        run: |
          ssh controlplane bash -e <<'END'
          kubeadm kubeconfig user --client-name {{ user }} >{{ file }}
          kubectl --kubeconfig {{ file }} config set-context {{ user }} --namespace {{ namespace }}
          END
        caughtBy: namespace
debrief: |
  The port was wrong, and behind that {% if second == 'authority' %}the file trusted etcd's authority in place of the cluster's{% else %}the context named a user that the file does not have{% endif %}.

  kubectl fails in a fixed order, and each error names its part of the file. `connection refused` is the cluster's `server`.
  `x509: certificate signed by unknown authority` is its authority. A prompt for a name, or `Unauthorized`, is the user.
  `Forbidden` means that the file is right and RBAC says no. `kubectl auth whoami` shows whom the server takes you for.
