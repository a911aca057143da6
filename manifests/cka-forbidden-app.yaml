{% for name in [app, "retired"] %}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "{{ name }}"
{%- if tokenFault == "account" %}
automountServiceAccountToken: false
{%- endif %}
{% endfor %}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: "{{ app }}"
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get]
  - apiGroups: [{% if roleFault == "group" %}""{% else %}{{ group }}{% endif %}]
    resources: [{{ resource }}]
    verbs: [{% if roleFault == "verb" %}get{% else %}list{% endif %}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: "{{ app }}"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: "{{ app }}{% if bindingFault == 'role' %}-reader{% endif %}"
subjects:
  - kind: ServiceAccount
    name: "{{ app }}"
    namespace: "{% if bindingFault == 'subject' %}staging{% else %}{{ namespace }}{% endif %}"
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: "{{ app }}-settings"
data:
  report: hourly
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "{{ app }}"
spec:
  replicas: 1
  selector:
    matchLabels: {app: "{{ app }}"}
  template:
    metadata:
      labels: {app: "{{ app }}"}
    spec:
      terminationGracePeriodSeconds: 1
      serviceAccountName: retired
{%- if tokenFault == "pod" %}
      automountServiceAccountToken: false
{%- endif %}
      containers:
        - name: app
          image: curlimages/curl:8.16.0
          command:
            - sh
            - -c
            - |
              account=/var/run/secrets/kubernetes.io/serviceaccount
              cat >/tmp/ask <<END
              url=https://$KUBERNETES_SERVICE_HOST:$KUBERNETES_SERVICE_PORT\$1
              if [ -r $account/token ]; then
                exec curl -sS -m 15 -w '\n%{http_code}' --cacert $account/ca.crt -H "Authorization: Bearer \$(cat $account/token)" "\$url"
              fi
              exec curl -sSk -m 15 -w '\n%{http_code}' "\$url"
              END
              while true; do
                for path in {{ settingsPath }} {{ listPath }}; do
                  sh /tmp/ask $path >/tmp/answer
                  echo "GET $path: $(tail -n 1 /tmp/answer) $(sed -n 's/^  "message": //p' /tmp/answer)"
                done
                sleep 20
              done
          resources:
            requests: {cpu: 5m, memory: 8Mi}
