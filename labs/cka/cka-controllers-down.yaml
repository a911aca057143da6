format: 1
title: A Deployment makes no pods
domain: troubleshooting
topics: [sick-components]
minutes: 7
docs: https://kubernetes.io/docs/reference/command-line-tools-reference/kube-controller-manager/
needs: [control-plane]
vars:
  app: {pick: [gallery, search, reviews, basket, tickets]}
  entries: {between: [1000, 9999]}
  fault: {pick: [controllers, volume, key]}
  manifest: /etc/kubernetes/manifests/kube-controller-manager.yaml
  damage: >-
    {% if fault == 'controllers' %}/--controllers=/s/$/,-replicaset,-job/{% elif fault == 'volume' %}s|path: /etc/kubernetes/pki$|path: /etc/kubernetes/certs|{% else %}s|/sa.key$|/sa.pub|{% endif %}
  repair: >-
    {% if fault == 'controllers' %}s/,-replicaset,-job//{% elif fault == 'volume' %}s|path: /etc/kubernetes/certs$|path: /etc/kubernetes/pki|{% else %}s|/sa.pub$|/sa.key|{% endif %}
timeout: 4m
setup:
  - run: |
      ssh controlplane bash -e <<'END'
      old=$(pgrep -x kube-controller)
      sed -i '{{ damage }}' {{ manifest }}
      while [ -e "/proc/$old" ]; do sleep 1; done
      END
  - cka-own-web.yaml
  - cka-own-job.yaml
outcome:
  - {object: pods, count: 0}
steps:
  - id: task
    text: |
      The Deployment `{{ app }}` and the Job `{{ app }}-import` were created in the namespace `{{ namespace }}`, and
      neither has made a pod. `ssh controlplane` in podlab's shell, or `podlab node controlplane`, opens the node.

      Mend the control plane, so that the Deployment has its pod Ready and the Job completes.
    checks:
      - id: deployment
        says: The Deployment has made its pod, and that is Ready
        points: 3
        all:
          - {object: "deployment/{{ app }}", rolledOut: true}
          - {pods: "deployment/{{ app }}", ready: true}
      - id: job
        says: The Job has run to completion
        points: 3
        all:
          - {object: "job/{{ app }}-import", condition: {type: Complete}}
          - {pods: "pods -l job-name={{ app }}-import", match: any, logs: {text: {contains: imported}}}
    hints:
      - Both kinds get their pods from controllers, which all run in one static pod in `kube-system`.
      - |
        If `kube-controller-manager-controlplane` exits, read its log. If it runs, read its flags. Both come from
        `{{ manifest }}`.
      - On the node, run `sed -i '{{ repair }}' {{ manifest }}`.
    oneEndState: true
    solutions:
      - name: mend the manifest in place
        run: |
          ssh controlplane bash -e <<'END'
          sed -i '{{ repair }}' {{ manifest }}
          END
      - name: take the manifest out, mend it, and put it back
        run: |
          ssh controlplane bash -e <<'END'
          mv {{ manifest }} /root/
          sed -i '{{ repair }}' /root/kube-controller-manager.yaml
          mv /root/kube-controller-manager.yaml /etc/kubernetes/manifests/
          END
    cheats:
      - name: run the pods by hand
        run: |
          kubectl run {{ app }} --image=busybox:1.37 -l app={{ app }} -- sleep infinity
          kubectl run import --image=busybox:1.37 -l job-name={{ app }}-import --restart=Never -- echo imported
        caughtBy: deployment
        costs: 6
      - name: delete the controller manager's pod
        run: |
          kubectl -n kube-system delete pods -l component=kube-controller-manager --wait=false
          kubectl rollout restart deployment {{ app }}
        caughtBy: job
debrief: |
  {% if fault == 'controllers' %}`--controllers` switched two controllers off. The pod was Ready and its log had no error, so only its flags told.{% elif fault == 'volume' %}The volume `k8s-certs` led to an empty folder. The file that the log missed was on the node all along, since a flag names a path inside the container.{% else %}`--service-account-private-key-file` named the public half of the key, and the controller manager exited.{% endif %}

  An object that is accepted and then has no effect points to its controller. A pod that exists and has no node points to
  the scheduler. Deleting a static pod through the API restarts nothing: change its file, or stop its container, which
  in the exam is `crictl stop ID`.
