format: 1
title: Accepted, scheduled, and never started
domain: troubleshooting
minutes: 8
order: 50
needs: [memory-limits]
vars:
  name: {pick: [invoices, receipts, payroll, ledger]}
  size: {pick: [48, 64, 80, 96]}
  hundredths: {between: [2, 8]}
setup: [units.yaml]
steps:
  - id: observe
    text: |
      `{{ name }}` was meant to get {{ size }} mebibytes of memory. The API server accepted it and the scheduler
      placed it, but its container never starts, and the events make little sense on a healthy node.

      Read the events, then read the pod's `Limits` letter by letter.

      ```sh
      kubectl describe pod -l app={{ name }}
      ```
    checks:
      - says: The pod has a node, and its container does not run
        pods: deployment/{{ name }}
        scheduled: true
        running: false
      - says: The kubelet cannot set the pod up
        pods: deployment/{{ name }}
        any:
          - event: {reason: FailedMount}
          - event: {reason: FailedCreatePodSandBox}
          - event: {reason: Failed}
      - ask: How much memory does this pod's limit allow?
        choices:
          - "{{ size }} × 1024 × 1024 bytes"
          - "{{ size }} × 1000 × 1000 bytes"
          - "{{ size }} bytes"
          - "{{ size }} thousandths of a byte"
        answer: "{{ size }} thousandths of a byte"
        explain: "`m` means a thousandth, for memory as for CPU. `M` is a million, and `Mi` is 1024 × 1024."
    hints:
      - The case of a suffix matters. What does the same suffix mean in a CPU request of `100m`?
      - Run `kubectl get deployment {{ name }} -o yaml`, and read `resources`.
  - id: fix
    text: |
      Give `{{ name }}` exactly what its owners asked for, so that it becomes Ready:

      - a memory request and a memory limit of {{ size }} mebibytes each;
      - a CPU request of {{ hundredths }} hundredths of a core.

      When it starts, it logs the limit that the kernel was given, in bytes. Keep the same image and command, and at
      least one replica.
    checks:
      - id: memory
        says: Its memory request and limit are {{ size }} mebibytes
        pods: deployment/{{ name }}
        resources: {requests.memory: "{{ size }}Mi", limits.memory: "{{ size }}Mi"}
        # A pod that does not start loses the point of `runs`, and not this one too.
        any:
          - logs: {text: {contains: "allows {{ size * 1048576 }} bytes"}}
          - running: false
      - id: cpu
        says: It requests {{ hundredths }} hundredths of a core
        pods: deployment/{{ name }}
        resources: {requests.cpu: "{{ hundredths * 10 }}m"}
      - id: runs
        says: It is Ready
        pods: deployment/{{ name }}
        ready: true
    guards:
      - id: same-program
        says: It is the same program
        unchanged: {object: "deployment/{{ name }}", fields: [image, command, args]}
    hints:
      - Look at the suffix of both memory figures. A mebibyte is 1024 × 1024 bytes.
      - {when: memory, text: "`M` is a megabyte, which is nearly 5% smaller than `Mi`. Correct the request too."}
      - {when: cpu, text: "A core is `1` or `1000m`, so a hundredth of one is `0.01` or `10m`."}
      - Run `kubectl set resources deployment/{{ name }} --requests=cpu={{ hundredths * 10 }}m,memory={{ size }}Mi --limits=memory={{ size }}Mi`.
    solutions:
      - name: with suffixes
        run: |
          kubectl set resources deployment/{{ name }} \
            --requests=cpu={{ hundredths * 10 }}m,memory={{ size }}Mi --limits=memory={{ size }}Mi
      - name: in cores and bytes, with no suffix
        run: |
          kubectl set resources deployment/{{ name }} \
            --requests=cpu=0.0{{ hundredths }},memory={{ size * 1048576 }} --limits=memory={{ size * 1048576 }}
    oneEndState: true
    cheats:
      - name: megabytes
        run: |
          kubectl set resources deployment/{{ name }} \
            --requests=cpu={{ hundredths * 10 }}m,memory={{ size }}M --limits=memory={{ size }}M
        caughtBy: memory
      - name: drop the figures, and print the expected line
        run: |
          kubectl patch deployment {{ name }} -p '{"spec": {"template": {"spec": {"containers": [
            {"name": "app", "resources": null,
             "command": ["sh", "-c", "echo the kernel allows {{ size * 1048576 }} bytes; exec sleep infinity"]}]} } } }'
        caughtBy: same-program
      - name: thousandths of a core, and memory with no suffix
        run: |
          kubectl set resources deployment/{{ name }} \
            --requests=cpu={{ hundredths }}m,memory={{ size }} --limits=memory={{ size }}
        caughtBy: [cpu, runs]
debrief: |
  CPU and memory share one notation, so the API server accepts any suffix on either.

  | Written | Means |
  |---|---|
  | `{{ size }}Mi` | {{ size * 1048576 }} bytes |
  | `{{ size }}M` | {{ size * 1000000 }} bytes |
  | `{{ size }}` | {{ size }} bytes |
  | `{{ size }}m` | 0.0{{ size }} bytes |

  A request of under a byte fits on any node, so the pod was scheduled. The limit then broke the first thing that
  needed memory. That is usually the service account token's volume, which lives in memory and is sized from the
  limit: hence `no space left on device`, with plenty of disk.

  In production, `m` for `Mi` fails at once, with a misleading message. `M` for `Mi` is quieter: the container has
  nearly 5% less than you planned, and is killed at a peak that should have fitted.
