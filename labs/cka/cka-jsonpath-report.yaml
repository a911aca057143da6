format: 1
title: An inventory before the move
domain: troubleshooting
topics: [resource-usage]
minutes: 8
docs: https://kubernetes.io/docs/reference/kubectl/jsonpath/
vars:
  # The five apps, from the smallest memory request to the largest.
  a: {pick: [mailer, search, tagger]}
  b: {pick: [billing, uploads, wallet]}
  c: {pick: [notes, quotes, viewer]}
  d: {pick: [alerts, feeds, reports]}
  e: {pick: [charts, ledger, orders]}
  team: {pick: [core, growth, tools]}
  portName: {pick: [metrics, admin, debug]}
  port: {between: [9100, 9800], step: 100}
  minor: {between: [24, 28]}
setup: [cka-jsonpath-report.yaml]
steps:
  - id: task
    text: |
      The apps in this namespace have been stopped for a move. Write three files about them in
      `{{ podlab.folder }}`, with nothing else in them.

      - `images.txt`: a table of all Deployments, with the header `NAME IMAGES`. Each row has the name, and the images of
        its containers in their order, joined by commas alone. Leave out init containers. Sort the rows by the first
        container's memory request, smallest first. The width of the columns does not matter.
      - `ports.txt`: a line `SERVICE=PORT` for each Service that has a port named `{{ portName }}`, with the number on which
        the Service offers it. Any order will do.
      - `owned.txt`: the bare name of each Deployment whose own annotation `example.com/owner` is `{{ team }}`, one on each
        line. Any order will do.

      Do not change, add or delete a Deployment or a Service.
    checks:
      - id: images
        says: images.txt lists the Deployments and their images, by memory request
        points: 2
        conceal: true
        file:
          path: images.txt
          lines:
            - NAME IMAGES
            - "{{ a }} busybox:1.37"
            - "{{ b }} nginx:1.{{ minor }},busybox:1.36"
            - "{{ c }} httpd:2.4"
            - "{{ d }} redis:7.2,nginx:1.{{ minor + 1 }}"
            - "{{ e }} redis:7.4"
      - id: ports
        says: ports.txt lists the Services with a port named {{ portName }}
        points: 2
        conceal: true
        file:
          path: ports.txt
          lines: ["{{ a }}={{ port + 1 }}", "{{ b }}={{ port + 2 }}", "{{ e }}={{ port + 5 }}"]
          anyOrder: true
      - id: owned
        says: owned.txt lists the Deployments of {{ team }}
        points: 2
        conceal: true
        file: {path: owned.txt, lines: ["{{ b }}", "{{ d }}"], anyOrder: true}
    guards:
      - id: same-objects
        says: The Deployments and Services are as they were
        all:
          - {object: deployments, count: 5}
          - {object: services, count: 5}
          - unchanged: {object: deployments, fields: [spec, metadata.labels, "metadata.annotations['example.com/owner']"]}
          - unchanged: {object: services, fields: [spec.ports, spec.selector, spec.type]}
    hints:
      - Find each field in `-o yaml` first. Then see `--sort-by`, `-o custom-columns` and `-o jsonpath` in `kubectl get --help`.
      - '`{range .items[*]}…{end}` repeats, `[?(@.name=="x")]` filters, and a dot within a key is written `\.`.'
      - |
        For the table, give `kubectl get deployments` both `-o 'custom-columns=NAME:.metadata.name,IMAGES:.spec.template.spec.containers[*].image'`
        and `--sort-by='.spec.template.spec.containers[0].resources.requests.memory'`. The others filter on
        `.spec.ports[?(@.name=="{{ portName }}")]` and `.items[?(@.metadata.annotations.example\.com/owner=="{{ team }}")]`.
    oneEndState: true
    solutions:
      - name: custom columns for the table, and JSONPath for the lists
        run: |
          cd {{ podlab.folder }}
          kubectl get deployments --sort-by='.spec.template.spec.containers[0].resources.requests.memory' \
            -o 'custom-columns=NAME:.metadata.name,IMAGES:.spec.template.spec.containers[*].image' >images.txt
          kubectl get services \
            -o jsonpath='{range .items[*]}{.metadata.name}={.spec.ports[?(@.name=="{{ portName }}")].port}{"\n"}{end}' |
            grep -v '=$' >ports.txt
          kubectl get deployments \
            -o jsonpath='{range .items[?(@.metadata.annotations.example\.com/owner=="{{ team }}")]}{.metadata.name}{"\n"}{end}' >owned.txt
      - name: custom columns and awk for all three
        run: |
          cd {{ podlab.folder }}
          kubectl get deployments --sort-by='{.spec.template.spec.containers[0].resources.requests.memory}' \
            -o 'custom-columns=NAME:.metadata.name,IMAGES:.spec.template.spec.containers[*].image' |
            awk '{ print $1, $2 }' >images.txt
          kubectl get services --no-headers -o 'custom-columns=A:.metadata.name,B:.spec.ports[?(@.name=="{{ portName }}")].port' |
            awk '$2 != "<none>" { print $1 "=" $2 }' | sort -r >ports.txt
          kubectl get deployments --no-headers -o 'custom-columns=A:.metadata.name,B:.metadata.annotations.example\.com/owner' |
            awk '$2 == "{{ team }}" { print $1 }' | sort -r >owned.txt
    cheats:
      - name: sort the requests as plain numbers
        run: |
          cd {{ podlab.folder }}
          echo NAME IMAGES >images.txt
          kubectl get deployments --no-headers \
            -o 'custom-columns=A:.spec.template.spec.containers[0].resources.requests.memory,B:.metadata.name,C:.spec.template.spec.containers[*].image' |
            sort -n | awk '{ print $2, $3 }' >>images.txt
          printf '%s\n' {{ a }}={{ port + 1 }} {{ b }}={{ port + 2 }} {{ e }}={{ port + 5 }} >ports.txt
          printf '%s\n' {{ b }} {{ d }} >owned.txt
        caughtBy: images
        costs: 2
      - name: go by the label of the same name
        run: |
          cd {{ podlab.folder }}
          kubectl get deployments -l example.com/owner={{ team }} --no-headers -o custom-columns=A:.metadata.name >owned.txt
        caughtBy: owned
      - name: delete the Services that lack the port
        run: kubectl delete service {{ c }} {{ d }}
        caughtBy: same-objects
      - name: report the target ports
        run: |
          kubectl get services --no-headers \
            -o 'custom-columns=A:.metadata.name,B:.spec.ports[?(@.name=="{{ portName }}")].targetPort' |
            awk '$2 != "<none>" { print $1 "=" $2 }' >{{ podlab.folder }}/ports.txt
        caughtBy: ports
debrief: |
  `--sort-by` compares quantities by size, so `1Gi` comes after `768Mi`, where `sort -n` would put it first. Custom columns
  join several values with commas, and JSONPath joins them with spaces. `-l` selects by labels only, so an annotation
  takes a filter, with each dot of its key escaped.

  The paths of `--sort-by` and custom columns start at one object. That of `-o jsonpath` starts at the list, with `.items`.

  In the exam, put the expression in single quotes, build it a field at a time, and redirect it to the file only once
  the output looks right. For a few rows, typing the answer is as good.
