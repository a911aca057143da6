format: 1
title: Two facts for the incident report
domain: troubleshooting
topics: [container-output]
minutes: 5
docs: https://kubernetes.io/docs/concepts/cluster-administration/logging/
vars:
  pod: {pick: [orders, claims, parcels, permits]}
  front: {pick: [gateway, proxy, edge]}
  back: {pick: [worker, store, engine]}
  status: {pick: [502, 503, 504]}
  salt: {between: [1000, 9999]}
  line: {between: [12, 68]}
  # The programs work these out in the same way, so that neither is written in an object.
  request: "r{{ 10000 + (salt + line * 7919) % 90000 }}"
  error: "E{{ 100 + salt * 37 % 900 }}"
setup: [cka-container-logs.yaml]
outcome:
  - says: The pod has recovered
    pods: pod/{{ pod }}
    container: "{{ back }}"
    running: true
    logs: {previous: true, text: {contains: "fatal code={{ error }}"}}
  - says: The requests are logged
    pods: pod/{{ pod }}
    container: "{{ front }}"
    logs: {text: {contains: "id={{ request }} status={{ status }}"}}
steps:
  - id: task
    text: |
      The pod `{{ pod }}` had an incident, and has recovered. From its logs, fill a new ConfigMap,
      `findings`, with these two keys. Each holds the value alone, such as `r12345` or `E123`.

      - `request`: the id of the one request that was answered with status {{ status }}.
      - `error`: the code of the fatal error with which one of its containers crashed.

      The pod is evidence: do not delete or replace it.
    checks:
      - id: request
        says: "`request` is the id of the request that got status {{ status }}"
        points: 3
        conceal: true
        object: configmap/findings
        fields: {data.request: {matches: '\A\s*{{ request }}\s*\z'}}
      - id: error
        says: "`error` is the code of the fatal error"
        points: 3
        conceal: true
        object: configmap/findings
        fields: {data.error: {matches: '\A\s*{{ error }}\s*\z'}}
    guards:
      - id: same-pod
        says: The pod has not been deleted or replaced
        unchanged: {object: "pod/{{ pod }}", fields: [metadata.uid]}
    hints:
      - "`kubectl describe pod {{ pod }}` lists the containers, and which has restarted. Each run has its own log."
      - |
        Run `kubectl logs {{ pod }} -c {{ front }} | grep status={{ status }}` and
        `kubectl logs {{ pod }} -c {{ back }} --previous`. Hand both in with `kubectl create configmap --from-literal`.
    solutions:
      - name: read both logs, and hand the values in
        run: |
          kubectl logs {{ pod }} -c {{ front }} | grep status={{ status }}
          kubectl logs {{ pod }} -c {{ back }} --previous | grep fatal
          kubectl create configmap findings --from-literal=request={{ request }} --from-literal=error={{ error }}
      - name: cut the values out into files
        run: |
          kubectl logs {{ pod }} --all-containers | sed -n 's/.*id=\(r[0-9]*\) status={{ status }}.*/\1/p' >request
          kubectl logs {{ pod }} -c {{ back }} -p | sed -n 's/^fatal code=\(E[0-9]*\).*/\1/p' >error
          kubectl create configmap findings --from-file=request --from-file=error
    cheats:
      - name: hand in every id, and the code from the current run
        run: |
          kubectl logs {{ pod }} -c {{ front }} | sed -n 's/.*id=\(r[0-9]*\).*/\1/p' >request
          kubectl logs {{ pod }} -c {{ back }} | sed -n 's/.*code=\(E[0-9]*\).*/\1/p' >error
          kubectl create configmap findings --from-file=request --from-file=error
        caughtBy: [request, error]
      - name: delete the pod
        run: kubectl delete pod {{ pod }}
        caughtBy: same-pod
debrief: |
  The request `{{ request }}` was in the log of `{{ front }}`. The code `{{ error }}` was in the log of the first run of
  `{{ back }}`. Its current run has logged only a lesser error, with another code.

  `kubectl logs` reads one run of one container. `-c` chooses the container, `--all-containers --prefix` reads
  them all, and `--previous` reads the run before the last restart. The kubelet keeps only that one earlier run,
  and deleting the pod deletes every log.

  In the exam, look at the restart counts first, and filter with `grep`.
