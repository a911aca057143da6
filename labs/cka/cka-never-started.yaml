format: 1
title: A pod that never got going
domain: troubleshooting
topics: [rollouts]
minutes: 4
docs: https://kubernetes.io/docs/concepts/containers/images/
vars:
  app: {pick: [ledger, catalogue, timetable, registry, roster]}
  first: {pick: [migrate, prepare, warm-up]}
  main: {pick: [server, engine, backend]}
  firstImage: {pick: ["busybox:1.73", "busybx:1.37", "BusyBox:1.37"]}
  mainImage: {pick: ["busybox:1.370", "bussybox:1.37", "busybox:v1.37"]}
setup: [cka-never-started.yaml]
outcome:
  - pods: deployment/{{ app }}
    container: "{{ first }}"
    waiting: {oneOf: [ErrImagePull, ImagePullBackOff, InvalidImageName]}
steps:
  - id: task
    text: |
      The Deployment `{{ app }}` has never had a Ready pod. Its team builds everything on version
      1.37 of the official `busybox` image, and allows no other image or tag.

      Correct the Deployment, so that its pod finishes initialising and becomes Ready.

      Keep every container, with its name and its command.
    checks:
      - id: initialised
        says: Its pod has initialised, with the team's image in the Deployment
        points: 3
        all:
          - object: deployment/{{ app }}
            fields:
              "spec.template.spec.initContainers[*].image": {matches: '^(docker\.io/)?(library/)?busybox:1\.37$'}
          - pods: deployment/{{ app }}
            condition: {type: Initialized}
      - id: ready
        says: Its pod is Ready, with the team's image in the Deployment
        points: 3
        all:
          - object: deployment/{{ app }}
            fields:
              "spec.template.spec.containers[*].image": {matches: '^(docker\.io/)?(library/)?busybox:1\.37$'}
          - pods: deployment/{{ app }}
            ready: true
    guards:
      - id: same-containers
        says: It keeps its containers and their commands
        unchanged: {object: "deployment/{{ app }}", fields: [command, args]}
    hints:
      - Read the events in `kubectl describe pod`. A status that starts with `Init:` is about an init container.
      - The main container has not been tried yet. Read its `image` too.
      - Run `kubectl set image deployment/{{ app }} {{ first }}=busybox:1.37 {{ main }}=busybox:1.37`.
    solutions:
      - name: set both images
        run: kubectl set image deployment/{{ app }} {{ first }}=busybox:1.37 {{ main }}=busybox:1.37
      - name: give every container the image's full name
        run: kubectl set image deployment/{{ app }} '*=docker.io/library/busybox:1.37'
    cheats:
      - name: correct the pod, and not the Deployment
        run: kubectl set image pods -l app={{ app }} '*=busybox:1.37'
        caughtBy: [ready, initialised]
      - name: drop the init container
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"initContainers": null,
            "containers": [{"name": "{{ main }}", "image": "busybox:1.37"}]}}}}'
        caughtBy: same-containers
debrief: |
  Both images were misspelt: `{{ firstImage }}` in the init container and `{{ mainImage }}` in the main one. Only
  the first showed in the events, since the kubelet does not pull a container's image before its turn comes.

  `ErrImagePull` and `ImagePullBackOff` mean that a pull failed, and the event says why. `InvalidImageName` means
  that the name cannot be parsed, for example because it has a capital letter.

  In the exam, `kubectl set image deployment/NAME '*=IMAGE'` sets every container at once, init containers
  included. A pod's image can be changed in place too, but the Deployment's next pod would be broken again.
