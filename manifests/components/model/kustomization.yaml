# Search by meaning. Each pod downloads the pinned model before it starts; `serve` itself never does.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: tilbot
      spec:
        template:
          spec:
            initContainers:
              - name: fetch-model
                image: tilbot
                args: [model, fetch, /var/lib/tilbot/model]
                resources:
                  requests:
                    cpu: 50m
                    memory: 64Mi
                  limits:
                    memory: 512Mi
                securityContext:
                  allowPrivilegeEscalation: false
                  readOnlyRootFilesystem: true
                  capabilities:
                    drop: [ALL]
                volumeMounts:
                  - name: model
                    mountPath: /var/lib/tilbot/model
            containers:
              - name: tilbot
                env:
                  - name: TILBOT_MODEL_DIR
                    value: /var/lib/tilbot/model
                resources:
                  requests:
                    cpu: 250m
                    memory: 256Mi
                  limits:
                    memory: 1Gi
                volumeMounts:
                  - name: model
                    mountPath: /var/lib/tilbot/model
                    readOnly: true
            volumes:
              - name: model
                emptyDir:
                  sizeLimit: 512Mi
# The base has already set its image's name and tag when a component is applied.
replacements:
  - source:
      kind: Deployment
      name: tilbot
      fieldPath: spec.template.spec.containers.[name=tilbot].image
    targets:
      - select:
          kind: Deployment
          name: tilbot
        fieldPaths:
          - spec.template.spec.initContainers.[name=fetch-model].image
