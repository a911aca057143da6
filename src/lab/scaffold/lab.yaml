# Made by `podlab new`. For completion in your editor, save `podlab schema` and point the editor at it.
format: 1
title: A worker that will not start
domain: troubleshooting
minutes: 5
vars:
  queue: {pick: [orders, invoices, refunds]}
setup: [NEW_LAB_ID.yaml]
steps:
  - id: observe
    text: |
      The Deployment `worker` exits as soon as it starts. See what it says:

      ```sh
      kubectl logs deployment/worker
      ```
    checks:
      # In a first step with no solutions, a check is an outcome: podlab waits for it, and it earns nothing.
      - says: The container exits with an error
        pods: deployment/worker
        terminated: {exitCode: 3}
      - ask: Which variable does the program miss?
        answer: QUEUE
    hints:
      - Its last words are in `kubectl logs deployment/worker`.
  - id: fix
    text: Make `worker` serve the queue `{{ queue }}` and become Ready. Keep its image and command.
    checks:
      - id: serves
        says: It is Ready, and serves {{ queue }}
        pods: deployment/worker
        ready: true
        # This asks the running container for the whole value. A line in a log could be a longer word, or an `echo`.
        exec: {command: [sh, -c, 'echo "$QUEUE"'], output: "{{ queue }}"}
    guards:
      - id: same-program
        says: It is the same program
        unchanged: {object: deployment/worker, fields: [image, command, args]}
    hints:
      - The program reads its environment.
      - Run `kubectl set env deployment/worker QUEUE={{ queue }}`.
    solutions:
      - kubectl set env deployment/worker QUEUE={{ queue }}
      - name: from a ConfigMap
        run: |
          kubectl create configmap worker --from-literal=QUEUE={{ queue }}
          kubectl set env deployment/worker --from=configmap/worker
    cheats:
      - name: another queue
        run: kubectl set env deployment/worker QUEUE=anything
        caughtBy: serves
      - name: a program that only says so
        run: |
          kubectl patch deployment worker --type=json -p '[{"op": "replace",
            "path": "/spec/template/spec/containers/0/command/2", "value": "echo serving {{ queue }}; sleep 1d"}]'
        caughtBy: same-program
debrief: |
  Say what happened, why, and where it bites in production.
