# The ops port is left out on purpose: the kubelet and Prometheus reach each pod directly.
apiVersion: v1
kind: Service
metadata:
  name: tilbot
spec:
  selector:
    app.kubernetes.io/name: tilbot
  ports:
    - name: http
      port: 80
      targetPort: http
