apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
patches:
  - path: region.yaml
# For Socket Mode, uncomment this in both regions.
# components: [../../components/socket-mode]
