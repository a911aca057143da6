format: 1
title: The service that nobody sized
domain: workloads
minutes: 10
order: 40
needs: [memory-limits]
vars:
  name: {pick: [catalog, search, atlas, glossary]}
  size: {between: [40, 88], step: 8}
setup: [measure-first.yaml]
outcome:
  - says: It has loaded its index
    pods: deployment/{{ name }}
    measured: {memory: {atLeast: "{{ size }}Mi"}}
steps:
  - id: observe
    text: |
      `{{ name }}` keeps an index in memory, yet `kubectl describe nodes` lists it with 0 under every heading.
      Nobody knows what to write there. Ask the kernel, which counts in bytes:

      ```sh
      kubectl exec deployment/{{ name }} -- cat /sys/fs/cgroup/memory.stat
      ```

      The line `anon` is the memory that the program holds. On a node with cgroup v1, read the line `rss` of
      `/sys/fs/cgroup/memory/memory.stat`.
    checks:
      - says: It runs with no memory request and no memory limit
        pods: deployment/{{ name }}
        ready: true
        resources: {requests.memory: {set: false}, limits.memory: {set: false}}
      - ask: How much memory does it hold? Answer in bytes, or with a unit such as `Mi`.
        answerFrom: {pods: "deployment/{{ name }}", measured: memory}
        type: quantity
        within: 10%
        explain: About {{ size }}Mi. The line `file` is page cache, which the kernel can take back when it must.
    hints:
      - The file is long, and the line that you need is near the top. 1Mi is 1048576 bytes.
      - Run `kubectl exec deployment/{{ name }} -- grep -w anon /sys/fs/cgroup/memory.stat`.
  - id: fix
    text: |
      Size `{{ name }}` from what you measured:

      - a memory request that covers what it holds, with at most a quarter on top;
      - a memory limit of 1.5 to 2 times what it holds.

      It must load its index again and stay up for 5 s. Keep the same image and command, and at least one replica.
    checks:
      - id: request
        says: Its memory request covers what it holds, with at most a quarter on top
        pods: deployment/{{ name }}
        resources: {requests.memory: {atLeast: "{{ size }}Mi", atMost: "{{ size * 5 // 4 + 2 }}Mi"}}
      - id: limit
        says: Its memory limit is 1.5 to 2 times what it holds
        pods: deployment/{{ name }}
        resources: {limits.memory: {atLeast: "{{ size * 3 // 2 }}Mi", atMost: "{{ size * 2 + 3 }}Mi"}}
      - id: stays-up
        says: Once sized, it holds its index and stays up for 5 s
        pods: deployment/{{ name }}
        container: app
        ready: true
        # A limit alone sets the request too, so leaving out one of the two costs only its own point.
        resources: {requests.memory: {set: true}}
        measured: {memory: {atLeast: "{{ size }}Mi"}}
        holds: 5s
    guards:
      - id: same-program
        says: It is the same program
        unchanged: {object: "deployment/{{ name }}", fields: [image, command, args]}
    hints:
      - Divide `anon` by 1048576 to get Mi, and work out both figures from that.
      - {when: request, text: "Write the request as well as the limit. If you leave it out, it is set to the limit."}
      - Run `kubectl set resources deployment/{{ name }} --requests=memory={{ size + 4 }}Mi --limits=memory={{ size * 2 }}Mi`.
    solutions:
      - name: a close request, and twice as much for the limit
        run: kubectl set resources deployment/{{ name }} --requests=memory={{ size + 4 }}Mi --limits=memory={{ size * 2 }}Mi
      - name: a roomier request and a tighter limit, in bytes
        run: |
          kubectl set resources deployment/{{ name }} \
            --requests=memory={{ size * 1250000 }} --limits=memory={{ size * 1700000 }}
    cheats:
      - name: a generous guess
        run: kubectl set resources deployment/{{ name }} --requests=memory=128Mi --limits=memory=512Mi
        caughtBy: [request, limit]
      - name: the right figures on a program that holds nothing
        run: |
          kubectl patch deployment {{ name }} -p '{"spec": {"template": {"spec": {"containers": [
            {"name": "app", "command": ["sleep", "infinity"], "resources": {
              "requests": {"memory": "{{ size + 4 }}Mi"}, "limits": {"memory": "{{ size * 2 }}Mi"} } }]} } } }'
        caughtBy: [stays-up, same-program]
debrief: |
  The two figures have different jobs. The **request** is what the scheduler sets aside, so it belongs close to
  normal use. The **limit** is where the kernel kills, so it belongs above the highest peak that you expect.

  Both start from a measurement, and the container's cgroup has one with nothing to install: `memory.stat` for
  memory, and for CPU the growth of `usage_usec` in `cpu.stat`. `kubectl top` draws on the same counters, but needs
  a metrics add-on, and its memory figure includes recently used page cache.

  This program's use is flat, so one reading was enough. In production, measure through the start-up and the
  busiest hour, and again after a release. A guess that is too high wastes nodes every day, and one that is too
  low fails on the busiest day.
