format: 1
title: Who is using it all?
domain: troubleshooting
topics: [resource-usage]
minutes: 6
docs: https://kubernetes.io/docs/reference/kubectl/generated/kubectl_top/kubectl_top_pod/
needs: [metrics]
vars:
  app: {pick: [feed, atlas, relay, digest]}
  tier: {pick: [backend, batch, ingest]}
  first: {between: [11, 84]}
  salt: {between: [1000, 9999]}
  # The program takes its role from the remainder of its shard and the salt. The pod of role 3 has another tier.
  largest: "{{ app }}-{{ first + (4 - (first + salt) % 4) % 4 }}"
  lopsided: "{{ app }}-{{ first + (5 - (first + salt) % 4) % 4 }}"
  busy: "{{ app }}-{{ first + (6 - (first + salt) % 4) % 4 }}"
  outsider: "{{ app }}-{{ first + (7 - (first + salt) % 4) % 4 }}"
  heavy: "{% if salt // 4 % 2 == 0 %}reader{% else %}writer{% endif %}"
setup: [cka-top-report.yaml]
outcome:
  - {pods: "pods -l app={{ app }}", count: 4, ready: true}
  - says: The pods have filled their memory
    all:
      - {pods: "pod/{{ lopsided }}", container: "{{ heavy }}", measured: {memory: {atLeast: 17Mi}}}
      - {pods: "pod/{{ largest }}", container: writer, measured: {memory: {atLeast: 11Mi}}}
steps:
  - id: task
    text: |
      A capacity review needs figures on the pods labelled `tier={{ tier }}`, and on no others. Go by what they use, and
      not by what they request. A pod's figures need about a minute after its start to settle.

      Write three files in `{{ podlab.folder }}`, with nothing else in them:

      - `cpu.txt`: the name of the pod that uses the most CPU.
      - `memory.txt`: the names of all those pods, one on each line, from the most memory to the least.
      - `container.txt`: the one container that uses the most memory, as `POD/CONTAINER`.

      Do not delete, replace or relabel any pod.
    checks:
      - id: cpu
        says: cpu.txt names the pod that uses the most CPU
        points: 2
        conceal: true
        file: {path: cpu.txt, lines: ["{{ busy }}"]}
      - id: memory
        says: memory.txt ranks the pods by their memory
        points: 2
        conceal: true
        file: {path: memory.txt, lines: ["{{ largest }}", "{{ lopsided }}", "{{ busy }}"]}
      - id: container
        says: container.txt names the container that uses the most memory
        points: 2
        conceal: true
        file: {path: container.txt, lines: ["{{ lopsided }}/{{ heavy }}"]}
    guards:
      - id: same-pods
        says: The same pods are still there, with their labels
        unchanged: {object: "pods -l app={{ app }}", fields: [metadata.uid, metadata.labels]}
    hints:
      - See `-l`, `--sort-by` and `--containers` in `kubectl top pod --help`.
      - The largest container need not be in the largest pod. With `--containers`, the rows stay grouped by pod.
      - |
        Run `kubectl top pod -l tier={{ tier }}` with `--sort-by=cpu`, with `--sort-by=memory`, and with `--containers`.
        Write each finding with `echo`.
    oneEndState: true
    solutions:
      - name: kubectl top, three ways
        run: |
          cd {{ podlab.folder }}
          top() { kubectl top pod -l tier={{ tier }} --no-headers "$@"; }
          # Pods that have just started have no figures, or ones that include their start.
          until top | awk '$2 + 0 > 9 { busy++ } $3 + 0 > 3 { full++ } END { exit !(busy == 1 && full == 3) }'; do sleep 5; done
          top --sort-by=cpu | awk 'NR == 1 { print $1 }' >cpu.txt
          top --sort-by=memory | awk '{ print $1 }' >memory.txt
          top --containers | sort -k4,4nr | awk 'NR == 1 { print $1 "/" $2 }' >container.txt
      - name: read the figures, and write the names by hand
        run: |
          cd {{ podlab.folder }}
          printf %s {{ busy }} >cpu.txt
          printf '%s\n' {{ largest }} {{ lopsided }} {{ busy }} '' >memory.txt
          echo {{ lopsided }}/{{ heavy }} >container.txt
    cheats:
      - name: look for the largest container in the largest pod
        run: |
          cd {{ podlab.folder }}
          echo {{ busy }} >cpu.txt
          printf '%s\n' {{ largest }} {{ lopsided }} {{ busy }} >memory.txt
          echo {{ largest }}/{{ heavy }} >container.txt
        caughtBy: container
        costs: 2
      - name: delete the pod that is in the way
        run: kubectl delete pod {{ outsider }}
        caughtBy: same-pods
      - name: take the largest pod for the busiest, and rank the other tier too
        run: |
          cd {{ podlab.folder }}
          echo {{ largest }} >cpu.txt
          printf '%s\n' {{ outsider }} {{ largest }} {{ lopsided }} {{ busy }} >memory.txt
          echo {{ lopsided }}/{{ heavy }} >container.txt
        caughtBy: [cpu, memory]
debrief: |
  `{{ largest }}` held about 12Mi in each container, and so the most as a pod. `{{ lopsided }}` held less in all, but about 18Mi of
  it in `{{ heavy }}`. `{{ busy }}` held the least, and used the most CPU. `{{ outsider }}` was larger than any of them, but
  of another tier.

  `kubectl top` shows CPU averaged over the last few seconds, and memory as the working set. It keeps no history, and a
  pod that has just started is missing from it.

  In the exam, filter with `-l` before you sort, and read a file back with `cat` before you move on. A header line or a
  stray column can cost the points of a right finding.
