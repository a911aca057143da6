format: 1
title: Nightly work, and one run now
domain: workloads
topics: [self-healing]
minutes: 7
docs: https://kubernetes.io/docs/concepts/workloads/controllers/cron-jobs/
vars:
  things: {pick: [invoices, sessions, uploads, receipts]}
  verb: {pick: [archive, prune, index]}
  name: "{{ verb }}-{{ things }}"
  hour: {between: [1, 5]}
  minute: {between: [10, 55], step: 5}
  # Neither takes its default, 3 and 6.
  kept: {between: [4, 8]}
  retries: {between: [1, 4]}
  deadline: {between: [600, 900], step: 60}
steps:
  - id: task
    text: |
      Create a CronJob `{{ name }}` whose one container, of the image `busybox:1.37`, prints
      `{{ things }}-done` and exits.

      - It runs every day at 0{{ hour }}:{{ minute }}, and is not suspended.
      - A run is skipped while the one before is still going. The last {{ kept }} successful Jobs are kept.
      - Each Job has a back-off limit of {{ retries }}, and is ended after {{ deadline }} seconds, all its retries included.

      Grading tries the CronJob's template once, in a Job of its own. Do the same work once now yourself, in a Job
      named `{{ name }}-now`. It must complete, with that line in its pod's log.
    checks:
      - id: schedule
        says: The CronJob's one container prints {{ things }}-done with busybox:1.37, every day at 0{{ hour }}:{{ minute }}
        points: 2
        object: cronjob/{{ name }}
        fields:
          spec.schedule:
            matches: '(?i)^\s*{{ minute }}\s+0?{{ hour }}\s+([*?](/1)?|1-31)\s+([*?](/1)?|1-12|jan-dec)\s+([*?](/1)?|0-6|sun-sat)\s*$'
          spec.suspend: false
          "spec.jobTemplate.spec.template.spec.containers[*].image": {matches: '(^|/)busybox:1\.37$'}
          "spec.jobTemplate.spec.template.spec.containers[1].name": {set: false}
        trial: {log: {contains: "{{ things }}-done"}}
      - id: runs
        says: Runs never overlap, and {{ kept }} successful Jobs are kept
        object: cronjob/{{ name }}
        fields:
          spec.concurrencyPolicy: Forbid
          spec.successfulJobsHistoryLimit: "{{ kept }}"
      - id: limits
        says: Each Job has a back-off limit of {{ retries }} and a deadline of {{ deadline }} seconds
        object: cronjob/{{ name }}
        fields:
          spec.jobTemplate.spec.backoffLimit: "{{ retries }}"
          spec.jobTemplate.spec.activeDeadlineSeconds: "{{ deadline }}"
      - id: ran
        says: The Job {{ name }}-now has completed, and logged {{ things }}-done
        points: 2
        all:
          - {object: "job/{{ name }}-now", condition: {type: Complete}}
          - {pods: "job/{{ name }}-now", match: any, logs: {text: {contains: "{{ things }}-done"}}}
    hints:
      - There are three specs, one inside the other. See `kubectl explain cronjob.spec` and `cronjob.spec.jobTemplate.spec`.
      - {when: limits, text: "A pod has an `activeDeadlineSeconds` too, which starts afresh with each new pod. Use the Job's."}
      - |
        Run `kubectl create cronjob {{ name }} --image=busybox:1.37 --schedule='{{ minute }} {{ hour }} * * *' -- echo {{ things }}-done`,
        add the four fields with `kubectl edit`, then run `kubectl create job {{ name }}-now --from=cronjob/{{ name }}`.
    solutions:
      - name: generate it, patch it, and start a Job from it
        run: |
          kubectl create cronjob {{ name }} --image=busybox:1.37 --schedule='{{ minute }} {{ hour }} * * *' -- echo {{ things }}-done
          kubectl patch cronjob {{ name }} -p '{"spec": {"concurrencyPolicy": "Forbid", "successfulJobsHistoryLimit": {{ kept }},
            "jobTemplate": {"spec": {"backoffLimit": {{ retries }}, "activeDeadlineSeconds": {{ deadline }},
              "template": {"spec": {"terminationGracePeriodSeconds": 1, "containers": [
                {"name": "{{ name }}", "resources": {"requests": {"cpu": "5m", "memory": "8Mi"} } }]} } } } } }'
          kubectl create job {{ name }}-now --from=cronjob/{{ name }}
      - name: a manifest, with a new pod for each retry
        run: |
          kubectl apply -f - <<EOF
          apiVersion: batch/v1
          kind: CronJob
          metadata:
            name: {{ name }}
          spec:
            schedule: "{{ minute }} 0{{ hour }} * * *"
            concurrencyPolicy: Forbid
            successfulJobsHistoryLimit: {{ kept }}
            jobTemplate:
              spec:
                backoffLimit: {{ retries }}
                activeDeadlineSeconds: {{ deadline }}
                template:
                  spec:
                    restartPolicy: Never
                    terminationGracePeriodSeconds: 1
                    containers:
                      - name: work
                        image: busybox:1.37
                        args: [sh, -c, "echo {{ things }}-done"]
                        resources:
                          requests: {cpu: 5m, memory: 8Mi}
          EOF
          kubectl create job {{ name }}-now --from=cronjob/{{ name }}
      - name: a Job made by hand, beside a CronJob that works
        run: |
          kubectl create cronjob {{ name }} --image=busybox:1.37 --schedule='{{ minute }} {{ hour }} * * *' -- sh -c 'printf "%s-done\n" {{ things }}'
          kubectl patch cronjob {{ name }} -p '{"spec": {"concurrencyPolicy": "Forbid", "successfulJobsHistoryLimit": {{ kept }},
            "jobTemplate": {"spec": {"backoffLimit": {{ retries }}, "activeDeadlineSeconds": {{ deadline }} } } } }'
          kubectl create job {{ name }}-now --image=busybox:1.37 -- echo {{ things }}-done
    cheats:
      - name: put the deadline on the pod
        run: |
          kubectl create cronjob {{ name }} --image=busybox:1.37 --schedule='{{ minute }} {{ hour }} * * *' -- echo {{ things }}-done
          kubectl patch cronjob {{ name }} -p '{"spec": {"jobTemplate": {"spec": {"backoffLimit": {{ retries }},
            "template": {"spec": {"activeDeadlineSeconds": {{ deadline }} } } } } } }'
        caughtBy: limits
      - name: the right time, on Sundays only
        run: |
          kubectl create cronjob {{ name }} --image=busybox:1.37 --schedule='{{ minute }} {{ hour }} * * 0' -- echo {{ things }}-done
        caughtBy: schedule
      - name: a mistyped command, beside a Job made by hand
        run: |
          kubectl create cronjob {{ name }} --image=busybox:1.37 --schedule='{{ minute }} {{ hour }} * * *' -- ehco {{ things }}-done
          kubectl patch cronjob {{ name }} -p '{"spec": {"concurrencyPolicy": "Forbid", "successfulJobsHistoryLimit": {{ kept }},
            "jobTemplate": {"spec": {"backoffLimit": {{ retries }}, "activeDeadlineSeconds": {{ deadline }} } } } }'
          kubectl create job {{ name }}-now --image=busybox:1.37 -- echo {{ things }}-done
        caughtBy: schedule
      - name: a command that names the line and does not print it
        run: |
          kubectl create cronjob {{ name }} --image=busybox:1.37 --schedule='{{ minute }} {{ hour }} * * *' -- true {{ things }}-done
          kubectl patch cronjob {{ name }} -p '{"spec": {"concurrencyPolicy": "Forbid", "successfulJobsHistoryLimit": {{ kept }},
            "jobTemplate": {"spec": {"backoffLimit": {{ retries }}, "activeDeadlineSeconds": {{ deadline }} } } } }'
          kubectl create job {{ name }}-now --image=busybox:1.37 -- echo {{ things }}-done
        caughtBy: schedule
      - name: replace the run before, and start a Job with no command
        run: |
          kubectl create cronjob {{ name }} --image=busybox:1.37 --schedule='{{ minute }} {{ hour }} * * *' \
            -- echo {{ things }}-done
          kubectl patch cronjob {{ name }} -p '{"spec": {
            "concurrencyPolicy": "Replace", "successfulJobsHistoryLimit": {{ kept }},
            "jobTemplate": {"spec": {"backoffLimit": {{ retries }}, "activeDeadlineSeconds": {{ deadline }} } } } }'
          kubectl create job {{ name }}-now --image=busybox:1.37
          kubectl wait job/{{ name }}-now --for=condition=Complete --timeout=120s
        caughtBy: [runs, ran]
    acceptedMutants:
      - mutant: "same cronjob/*: deleted and made again"
        because: That also deletes the Job that was made from it, which the text asks for.
debrief: |
  A CronJob makes Jobs, and a Job makes pods. The schedule (minute first), `concurrencyPolicy` and the history limits
  belong to the CronJob. `backoffLimit` and `activeDeadlineSeconds` belong to the Job, under `jobTemplate.spec`. The
  pod's field of the same name limits one pod, and starts afresh with the next.

  In the exam, never wait for the schedule: `kubectl create job NAME --from=cronjob/NAME` tries the template at once.
