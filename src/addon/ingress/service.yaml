# Its cluster IP is the address of every Ingress and Gateway. A Gateway's listeners may use these ports.
apiVersion: v1
kind: Service
metadata: {name: traefik, namespace: kube-system}
spec:
  selector: {podlab/add-on: ingress}
  ports:
    - {name: web, port: 80}
    - {name: websecure, port: 443}
    - {name: web-alt, port: 8080}
