format: 1
title: A certificate is about to expire
domain: architecture
topics: [lifecycle, kubeadm]
minutes: 5
docs: https://kubernetes.io/docs/tasks/administer-cluster/kubeadm/kubeadm-certs/
needs: [control-plane]
vars:
  name: {pick: [apiserver, apiserver-kubelet-client, front-proxy-client]}
  days: {between: [2, 20]}
  authority: "{% if name == 'front-proxy-client' %}front-proxy-ca{% else %}ca{% endif %}"
  finding: /opt/answers/expiry.txt
setup:
  - run: |
      ssh controlplane bash -e <<'END'
      mkdir -p /opt/answers /var/lib/podlab
      cd /etc/kubernetes/pki
      sha256sum ca.crt front-proxy-ca.crt etcd/ca.crt >/var/lib/podlab/authorities
      openssl x509 -in {{ name }}.crt -CA {{ authority }}.crt -CAkey {{ authority }}.key -set_serial {{ days }} -days {{ days }} -out /tmp/short.crt
      openssl x509 -in /tmp/short.crt -noout -subject -ext subjectAltName >/var/lib/podlab/names 2>/dev/null
      mv /tmp/short.crt {{ name }}.crt
      END
steps:
  - id: task
    text: |
      One of the control plane's certificates expires within a month. Work on the node: `ssh controlplane` in podlab's
      shell, or `podlab node controlplane`.

      1. Write its name, as kubeadm lists it, to `{{ finding }}`.
      2. Renew it, for the same names and from the same authority, so that it lasts at least 300 days more.

      Do not replace any certificate authority.
    checks:
      - id: named
        says: The file names the certificate
        points: 2
        conceal: true
        file: {node: controlplane, path: "{{ finding }}", text: {oneOf: ["{{ name }}", "{{ name }}.crt"]}}
      - id: renewed
        says: That certificate is renewed
        points: 4
        script:
          node: controlplane
          run: |
            fail() { echo "$1"; exit 1; }
            cd /etc/kubernetes/pki
            openssl x509 -in {{ name }}.crt -noout -checkend $((300 * 86400)) >/dev/null 2>&1 || fail "it lasts less than 300 days"
            openssl verify -CAfile {{ authority }}.crt {{ name }}.crt >/dev/null 2>&1 || fail "its authority did not sign it"
            [ "$(openssl x509 -in {{ name }}.crt -noout -pubkey)" = "$(openssl pkey -in {{ name }}.key -pubout)" ] || fail "it does not match its key"
            words() { tr -s ', =' '\n' | sort -u; }
            lost=$(comm -23 <(words </var/lib/podlab/names) <(openssl x509 -in {{ name }}.crt -noout -subject -ext subjectAltName 2>/dev/null | words))
            [ -z "$lost" ] || fail "it has lost a name"
            openssl x509 -in {{ name }}.crt -noout -enddate
    guards:
      - id: authorities
        says: The certificate authorities are the same
        script:
          node: controlplane
          run: cd /etc/kubernetes/pki; sha256sum --check --quiet /var/lib/podlab/authorities >/dev/null 2>&1 && echo "they are" || { echo "one has been replaced"; exit 1; }
    hints:
      - "`kubeadm certs check-expiration` lists them all. `openssl x509 -noout -enddate -in FILE` reads one."
      - Run `kubeadm certs renew {{ name }}`, and `echo {{ name }} >{{ finding }}`.
    solutions:
      - name: renew it with kubeadm
        run: |
          ssh controlplane bash -e <<'END'
          kubeadm certs check-expiration
          echo {{ name }} >{{ finding }}
          kubeadm certs renew {{ name }}
          END
      - name: sign it again with openssl
        run: |
          ssh controlplane bash -e <<'END'
          cd /etc/kubernetes/pki
          echo {{ name }}.crt >{{ finding }}
          openssl x509 -in {{ name }}.crt -CA {{ authority }}.crt -CAkey {{ authority }}.key -days 365 -out /root/renewed.crt
          cp /root/renewed.crt {{ name }}.crt
          END
    cheats:
      - name: make a certificate that signs itself
        run: |
          ssh controlplane bash -e <<'END'
          cd /etc/kubernetes/pki
          echo {{ name }} >{{ finding }}
          openssl x509 -in {{ name }}.crt -key {{ name }}.key -days 365 -out /root/own.crt
          cp /root/own.crt {{ name }}.crt
          END
        caughtBy: renewed
        costs: 4
      - name: make a new authority
        run: |
          ssh controlplane bash -e <<'END'
          cd /etc/kubernetes/pki
          openssl req -x509 -key front-proxy-ca.key -subj /CN=front-proxy-ca -days 3650 -out front-proxy-ca.crt
          END
        caughtBy: authorities
      - name: name the certificate's authority
        run: ssh controlplane 'echo {{ authority }} >{{ finding }}'
        caughtBy: named
debrief: |
  `{{ name }}` had {{ days }} days left. kubeadm's certificates last a year, and its authorities ten. Every
  `kubeadm upgrade apply` renews them, so a cluster that is never upgraded stops on its first birthday.

  `kubeadm certs renew` takes the names from the old certificate, and needs no API server. Some components read a renewed
  file by themselves and some do not, so restart the control plane's pods afterwards by moving their manifests away and
  back. After renewing `admin.conf`, copy it to `~/.kube/config` again.
