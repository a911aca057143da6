apiVersion: batch/v1
kind: Job
metadata:
  name: "{{ app }}-import"
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: import
          image: busybox:1.37
          command: [echo, "imported {{ entries }} entries"]
