apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tilbot
spec:
  maxUnavailable: 1
  # With the database away every pod is unready, which must not block a node drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: tilbot
