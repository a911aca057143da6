format: 1
title: Two figures for one node
domain: troubleshooting
minutes: 8
order: 65
docs: https://kubernetes.io/docs/tasks/debug/debug-cluster/resource-metrics-pipeline/
needs: [metrics, cpu-limits]
vars:
  busy: {pick: [ledger, mailer, indexer]}
  idle: {pick: [gateway, reports, catalog]}
  used: {pick: [100, 120, 150]}
  reserved: {between: [300, 450], step: 50}
setup:
  - top-and-describe.yaml
  - await:
      - {pods: "deployment/{{ busy }}", ready: true}
      - {pods: "deployment/{{ idle }}", ready: true}
  # A new pod has no figures until the kubelet has measured it twice.
  - run: until [ "$(kubectl top pods --no-headers 2>/dev/null | wc -l)" -eq 2 ]; do sleep 2; done
steps:
  - id: observe
    text: |
      Two colleagues disagree about which Deployment here takes the most CPU, and each has a command that proves it.
      Run both:

      ```sh
      kubectl top pods --sort-by=cpu
      kubectl describe nodes | grep -e 'CPU Requests' -e {{ namespace }}
      ```
    checks:
      - says: "`{{ busy }}` and `{{ idle }}` are running"
        all:
          - {pods: "deployment/{{ busy }}", ready: true}
          - {pods: "deployment/{{ idle }}", ready: true}
      - ask: Which Deployment uses the most CPU?
        answer: "{{ busy }}"
        explain: "`kubectl top` shows what the kubelet has measured over the last few seconds."
      - ask: How much CPU does the scheduler set aside for `{{ idle }}`?
        answer: "{{ reserved }}m"
        explain: "`kubectl describe nodes` shows requests. It measures nothing, so an idle pod can lead its list."
      - ask: A new pod stays Pending with `Insufficient cpu`. Which figure explains that?
        choices: [The use in kubectl top, The requests in kubectl describe nodes]
        answer: The requests in kubectl describe nodes
        explain: The scheduler adds up requests, and never looks at use.
    hints:
      - One command shows what is used, and the other what is requested.
      - "`podlab top` draws both side by side."
  - id: fix
    text: |
      Bring the requests into line with the use:

      - `{{ idle }}` requests 5m to 50m of CPU;
      - `{{ busy }}` requests at least three quarters of the {{ used }}m that its limit lets it use.

      Both must be Ready. Keep the limit of `{{ busy }}`, and the images and commands of both.
    checks:
      - id: idle
        says: "`{{ idle }}` requests 5m to 50m of CPU, and is Ready"
        pods: deployment/{{ idle }}
        ready: true
        resources: {requests.cpu: {atLeast: 5m, atMost: 50m}}
      - id: busy
        says: "`{{ busy }}` requests about what it uses, and is Ready"
        pods: deployment/{{ busy }}
        ready: true
        resources: {requests.cpu: {atLeast: "{{ used * 3 // 4 }}m"}}
    guards:
      - id: same-limit
        says: "`{{ busy }}` keeps its limit"
        object: deployment/{{ busy }}
        fields: {"spec.template.spec.containers[0].resources.limits.cpu": "{{ used }}m"}
      - id: same-programs
        says: They are the same programs
        all:
          - unchanged: {object: "deployment/{{ busy }}", fields: [image, command, args]}
          - unchanged: {object: "deployment/{{ idle }}", fields: [image, command, args]}
    hints:
      - A request may equal its limit, and may not exceed it.
      - |
        Run `kubectl set resources deployment/{{ idle }} --requests=cpu=10m` and
        `kubectl set resources deployment/{{ busy }} --requests=cpu={{ used }}m`.
    solutions:
      - name: request the whole limit
        run: |
          kubectl set resources deployment/{{ idle }} --requests=cpu=10m
          kubectl set resources deployment/{{ busy }} --requests=cpu={{ used }}m
      - name: request a little less
        run: |
          kubectl set resources deployment/{{ idle }} --requests=cpu=0.05
          kubectl set resources deployment/{{ busy }} --requests=cpu={{ used - 20 }}m
    cheats:
      - name: throttle the busy one, so that it uses less
        run: kubectl set resources deployment/{{ busy }} --limits=cpu=70m
        caughtBy: same-limit
      - name: make the busy one idle
        run: |
          kubectl patch deployment {{ busy }} --type=json \
            -p '[{"op": "replace", "path": "/spec/template/spec/containers/0/command", "value": ["sleep", "infinity"]}]'
        caughtBy: same-programs
      - name: take the idle one's request away
        run: |
          kubectl set resources deployment/{{ idle }} --requests=cpu=0
          kubectl set resources deployment/{{ busy }} --requests=cpu={{ used }}m
        caughtBy: idle
        costs: 1
      - name: request half of what the busy one uses
        run: |
          kubectl set resources deployment/{{ idle }} --requests=cpu=10m
          kubectl set resources deployment/{{ busy }} --requests=cpu={{ used // 2 }}m
        caughtBy: busy
debrief: |
  `kubectl top` says what is **used**, and `kubectl describe nodes` says what is **requested**. Neither is wrong, and
  nothing in Kubernetes keeps them close.

  A request far above the use wastes the node: pods stay Pending while `kubectl top nodes` shows it idle. A request far
  below the use overloads it: the scheduler goes on adding pods, and under contention that pod gets the smallest share.

  Ask `describe` why a pod is not scheduled, and `top` why a node is slow. `kubectl top` averages over some seconds and
  keeps no history, so it misses short peaks.
