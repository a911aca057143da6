apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ account }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ notes }}
data: {state: idle}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: prices
data: {discount: "0"}
