apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
patches:
  - path: region.yaml
# Uncomment what you want, in both regions alike.
# components:
#   - ../../components/socket-mode
#   - ../../components/model
