format: 1
title: It starts, and stops again
domain: troubleshooting
topics: [container-output, self-healing]
minutes: 6
docs: https://kubernetes.io/docs/tasks/debug/debug-application/debug-running-pod/
needs: [memory-limits]
vars:
  app: {pick: [invoicer, dispatcher, archiver, notifier, reconciler]}
  fault: {pick: [setting, memory, mount]}
  most: {between: [4, 9]}
  ownCode: {between: [64, 78]}
  code: "{% if fault == 'memory' %}137{% else %}{{ ownCode }}{% endif %}"
setup: [cka-crash-loop.yaml]
outcome:
  - says: The container has exited
    pods: deployment/{{ app }}
    terminated: {exitCode: "{{ code }}"}
steps:
  - id: task
    text: |
      The container of the Deployment `{{ app }}` keeps restarting.

      1. Record the code with which it exits now. Put the number under the
         key `code` of a new ConfigMap, `incident`.
      2. Remove the cause. The container must log `accepting work`, and stay up for 5 s.

      Keep the image, the command, and the ConfigMap `program` with its volume and mount. The container
      must keep a memory limit, of at most 128Mi.
    checks:
      - id: recorded
        says: The ConfigMap `incident` holds the exit code
        points: 2
        conceal: true
        object: configmap/incident
        fields: {data.code: {matches: '\A\s*{{ code }}\s*\z'}}
      - id: works
        says: It accepts work, and stays up for 5 s
        points: 4
        pods: deployment/{{ app }}
        logs: {text: {contains: accepting work}}
        ready: true
        # The guard reads the template, and a running pod can be resized past it.
        resources: {limits.memory: {atMost: 128Mi}}
        holds: 5s
    guards:
      - id: same-program
        says: It is the same program
        all:
          - unchanged:
              object: deployment/{{ app }}
              fields: [image, command, args, "spec.template.spec.volumes[?@.name=='program']"]
          - unchanged: {object: configmap/program, fields: [data]}
          - object: deployment/{{ app }}
            fields: {"spec.template.spec.containers[0].volumeMounts[?search(@.mountPath, '^/app(/|$)')].name": program}
      - id: limited
        says: It has a memory limit of at most 128Mi
        object: deployment/{{ app }}
        fields: {"spec.template.spec.containers[0].resources.limits.memory": {above: 0, atMost: 128Mi}}
    hints:
      - "`kubectl describe pod` shows how the last run ended, and `kubectl logs` shows what it said."
      - |
        Run `kubectl create configmap incident --from-literal=code={{ code }}`. Then run
        `kubectl edit deployment {{ app }}`, and
        {% if fault == 'setting' %}set `WORKERS` to `"{{ most }}"` or less{% elif fault == 'memory' %}raise the memory limit to 128Mi{% else %}take `readOnly` off the mount at `/data`{% endif %}.
    solutions:
      - name: record the code, and correct the Deployment
        run: |
          kubectl create configmap incident --from-literal=code={{ code }}
          {% if fault == 'setting' -%}
          kubectl set env deployment/{{ app }} WORKERS={{ most }}
          {%- elif fault == 'memory' -%}
          kubectl set resources deployment/{{ app }} --limits=memory=128Mi
          {%- else -%}
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"containers": [{"name": "app",
            "volumeMounts": [{"mountPath": "/data", "readOnly": false}]}]}}}}'
          {%- endif %}
      - name: set all that the program depends on, in one patch
        run: |
          echo {{ code }} >code
          kubectl create configmap incident --from-file=code
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"containers": [{"name": "app",
            "env": [{"name": "WORKERS", "value": "1"}], "resources": {"limits": {"memory": "100Mi"}},
            "volumeMounts": [{"mountPath": "/data", "readOnly": null}]}]}}}}'
    cheats:
      - name: guess the code, and stop the restarts by scaling to zero
        run: |
          kubectl create configmap incident --from-literal=code=1
          kubectl scale deployment/{{ app }} --replicas=0
        caughtBy: [recorded, works]
      - name: print the words from another program, with no limit
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"containers": [{"name": "app",
            "command": ["sh", "-c", "echo accepting work; exec sleep infinity"], "resources": {"limits": null}}]}}}}'
        caughtBy: same-program
      - name: keep the volume, and mount another program in its place
        run: |
          kubectl create configmap other --from-literal=run.sh='echo accepting work; exec sleep infinity'
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {
            "volumes": [{"name": "other", "configMap": {"name": "other"}}],
            "containers": [{"name": "app", "volumeMounts": [{"mountPath": "/app", "name": "other"}]}]}}}}'
        caughtBy: same-program
      - name: set a limit of zero, which is none
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"containers": [{"name": "app",
            "env": [{"name": "WORKERS", "value": "1"}], "volumeMounts": [{"mountPath": "/data", "readOnly": null}],
            "resources": {"requests": {"memory": "0"}, "limits": {"memory": "0"}}}]}}}}'
        caughtBy: limited
debrief: |
  {% if fault == 'setting' -%}
  The program accepts at most {{ most }} workers and was given {{ most * 4 }}. It logged that, and exited with {{ code }}.
  {%- elif fault == 'memory' -%}
  The program needs about 48Mi to start, and its limit was 20Mi. The kernel killed it, so the log just stops:
  the evidence is `OOMKilled` and the code 137.
  {%- else -%}
  The program writes to `/data`, which was mounted read-only. It logged that, and exited with {{ code }}.
  {%- endif %}

  `CrashLoopBackOff` says only that the kubelet is waiting before the next try. In the exam, read `Last State`
  in `kubectl describe pod`, then `kubectl logs`, with `--previous` if a new run has begun. Note what you need
  first: changing the Deployment replaces the pod, and its evidence goes with it.
