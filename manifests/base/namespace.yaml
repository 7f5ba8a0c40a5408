apiVersion: v1
kind: Namespace
metadata:
  name: tilbot
  labels:
    pod-security.kubernetes.io/enforce: restricted
    # Enforcement acts on pods only; this reports a bad Deployment when it is applied.
    pod-security.kubernetes.io/warn: restricted
