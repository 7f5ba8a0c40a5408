apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tilbot
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: tilbot
  policyTypes: [Ingress, Egress]
  ingress:
    # From anywhere, since an ingress controller need not be a pod. Each request is signed or carries a token.
    - ports:
        - port: http
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: monitoring
      ports:
        - port: ops
  egress:
    # By port alone: a policy cannot name a host, and Slack's addresses change.
    - ports:
        - { port: 53, protocol: UDP }
        - { port: 53, protocol: TCP }
        - port: 443 # Slack
        - port: 5432 # PostgreSQL
        - port: 6432 # PgBouncer
        - port: 6379 # Redis
