{% if not podlab.has.ingress %}
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata:
  name: "{{ class }}"
spec:
  controllerName: example.com/no-controller
{% endif %}
{% for part in ["stable", "canary", "api"] %}
---
apiVersion: v1
kind: Service
metadata:
  name: "{{ site }}-{{ part }}"
spec:
  selector: {app: backends}
  ports:
    - name: http
      port: {% if part == "api" %}{{ api_port }}{% else %}80{% endif %}
      targetPort: {{ 3000 + loop.index }}
{% endfor %}
