format: 1
title: Teach a team's resolver more names
domain: networking
topics: [coredns]
minutes: 8
docs: https://kubernetes.io/docs/tasks/administer-cluster/dns-custom-nameservers/
needs: [dns]
vars:
  zone: {pick: [depot.test, plant.test, campus.test]}
  known: {pick: [mail, files, wiki]}
  added: {pick: [printer, backup, badge, scale]}
  octet: {between: [20, 99]}
  port: {pick: [1053, 5300, 8053]}
setup: [cka-coredns.yaml]
outcome:
  - pods: deployment/client
    exec:
      command: [nslookup, -type=a, -timeout=8, "{{ known }}.{{ zone }}", resolver]
      output: {matches: '^Address: 192\.0\.2\.10$'}
steps:
  - id: task
    text: |
      The Deployment `resolver` is a team's own CoreDNS, behind the Service `resolver`. Change its
      configuration so that lookups sent to that Service from the Deployment `client` give these results:

      - `{{ added }}.{{ zone }}` has the address 192.0.2.{{ octet }}.
      - Every query for a name in `cluster.local` is passed on to the cluster's DNS, and answered.
      - `{{ known }}.{{ zone }}` keeps the address that it has now.

      Keep the Service's selector, the resolver's image, a configuration for it to start with, and the pod template of `client`.
      The cluster's own DNS serves everyone, and must not learn the new name.
    checks:
      - id: record
        says: The resolver gives 192.0.2.{{ octet }} for `{{ added }}.{{ zone }}`
        points: 3
        pods: deployment/client
        exec:
          command: [nslookup, -type=a, -timeout=8, "{{ added }}.{{ zone }}", resolver]
          output: {matches: '^Address: 192\.0\.2\.{{ octet }}$'}
      # An SRV record, which a line in `hosts` cannot imitate.
      - id: forwards
        says: The resolver answers for names in `cluster.local`
        points: 3
        pods: deployment/client
        exec:
          command: [nslookup, -type=srv, -timeout=8, "_dns._udp.resolver.{{ namespace }}.svc.cluster.local", resolver]
          output: {contains: " 53 resolver.{{ namespace }}.svc.cluster.local"}
    guards:
      - id: known-name
        says: "`{{ known }}.{{ zone }}` keeps its address"
        pods: deployment/client
        exec:
          command: [nslookup, -type=a, -timeout=8, "{{ known }}.{{ zone }}", resolver]
          output: {matches: '^Address: 192\.0\.2\.10$'}
      - id: same-parts
        says: The Service's selector, the resolver's image and the client are unchanged, and the resolver can start again
        all:
          - unchanged: {object: service/resolver, fields: [spec.selector]}
          - unchanged: {object: deployment/resolver, fields: [image]}
          - {object: deployment/resolver, canStart: true}
          - unchanged: {object: deployment/client, fields: [spec.template]}
      - id: own-record
        says: The cluster's own DNS does not know `{{ added }}.{{ zone }}`
        pods: deployment/client
        not:
          exec:
            command: [nslookup, -type=a, -timeout=2, "{{ added }}.{{ zone }}"]
            output: {matches: '^Address: 192\.0\.2\.{{ octet }}$'}
    hints:
      - The Corefile is in the ConfigMap `resolver`. Each block serves one zone on one port, and is read when CoreDNS starts.
      - Test with `kubectl exec deployment/client -- nslookup -type=a NAME resolver`. A pod's `/etc/resolv.conf` names the cluster's DNS.
      - |
        With `kubectl edit configmap resolver`, add a line to `hosts`, and a block `cluster.local:{{ port }}` that holds
        `forward . /etc/resolv.conf`. Then run `kubectl rollout restart deployment resolver`.
    solutions:
      - name: a second server block
        run: |
          cat >Corefile <<END
          {{ zone }}:{{ port }} {
              errors
              hosts {
                  192.0.2.10 {{ known }}.{{ zone }}
                  192.0.2.{{ octet }} {{ added }}.{{ zone }}
              }
          }
          cluster.local:{{ port }} {
              errors
              forward . /etc/resolv.conf
          }
          END
          kubectl create configmap resolver --from-file=Corefile --dry-run=client -o yaml | kubectl replace -f -
          kubectl rollout restart deployment resolver
      - name: one block for every name, in which hosts falls through
        run: |
          cat >Corefile <<END
          .:{{ port }} {
              errors
              hosts {
                  192.0.2.10 {{ known }}.{{ zone }}
                  192.0.2.{{ octet }} {{ added }}.{{ zone }}
                  fallthrough
              }
              forward cluster.local /etc/resolv.conf
          }
          END
          kubectl create configmap resolver --from-file=Corefile --dry-run=client -o yaml | kubectl replace -f -
          kubectl delete pod -l app=resolver
    cheats:
      - name: write the new record over the old one
        run: |
          kubectl get configmap resolver -o yaml |
            sed 's/192.0.2.10 {{ known }}/192.0.2.{{ octet }} {{ added }}/' | kubectl replace -f -
          kubectl delete pod -l app=resolver
        caughtBy: known-name
      - name: give the Service the selector of the cluster's DNS
        run: kubectl set selector service resolver k8s-app=kube-dns
        caughtBy: same-parts
      # Cleanup cannot restore the cluster's DNS, so here the resolver takes its place as the client's name server.
      - name: teach the record to the name server that the client uses for everything
        run: |
          kubectl get configmap resolver -o yaml |
            sed 's/192.0.2.10 {{ known }}/192.0.2.{{ octet }} {{ added }}/' | kubectl replace -f -
          kubectl delete pod -l app=resolver
          kubectl rollout status deployment/resolver
          address=$(kubectl get service resolver -o jsonpath='{.spec.clusterIP}')
          kubectl exec deployment/client -- sh -c "echo nameserver $address >/etc/resolv.conf"
        caughtBy: own-record
      - name: a record without its zone, and a block without its port
        run: |
          cat >Corefile <<END
          {{ zone }}:{{ port }} {
              hosts {
                  192.0.2.10 {{ known }}.{{ zone }}
                  192.0.2.{{ octet }} {{ added }}
              }
          }
          cluster.local {
              forward . /etc/resolv.conf
          }
          END
          kubectl create configmap resolver --from-file=Corefile --dry-run=client -o yaml | kubectl replace -f -
          kubectl delete pod -l app=resolver
          kubectl rollout status deployment/resolver --timeout=120s
        caughtBy: [record, forwards]
    acceptedMutants:
      - mutant: "gutted deployment/resolver: its rollout is paused"
        because: The text asks only for the answers, which the running pods give.
debrief: |
  A Corefile is a list of server blocks, each for a zone and a port. A query goes to the block with the longest
  matching zone, and is refused when there is none. A new block needs `:{{ port }}` here, since that is where the Service
  sends; without it, CoreDNS listens on 53.

  `hosts` answers from a list, and hands other names to the next plugin only with `fallthrough`. `forward` passes
  queries on, to an address or to the servers in a `resolv.conf`.

  The cluster's own CoreDNS is changed in the same way, in the ConfigMap `coredns` in `kube-system`. With the `reload`
  plugin a change takes up to two minutes, and without it nothing happens. In the exam, restart the Deployment and
  read its log: a mistake in the Corefile stops CoreDNS from starting.
