apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tilbot
resources:
  - namespace.yaml
  - deployment.yaml
  - service.yaml
  - ingress.yaml
  - disruption-budget.yaml
  - network-policy.yaml
images:
  - name: tilbot
    newName: registry.example.com/tilbot
    newTag: 0.1.0
