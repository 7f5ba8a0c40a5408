# Slack has one request URL, so both regions answer to the same name.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: tilbot
spec:
  tls:
    - hosts: [tilbot.example.com]
      secretName: tilbot-tls
  rules:
    - host: tilbot.example.com
      http:
        paths:
          - path: /slack/events
            pathType: Exact
            backend:
              service:
                name: tilbot
                port:
                  name: http
