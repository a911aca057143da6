# A probe each second would take much of an emulated CPU.
spec:
  containers:
    - name: kube-scheduler
      readinessProbe: {periodSeconds: 10}
      livenessProbe: {periodSeconds: 30}
