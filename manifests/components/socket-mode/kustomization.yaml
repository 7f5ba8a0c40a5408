# The pods connect out to Slack, so they need an app token, and neither a signing secret nor an Ingress.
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
            containers:
              - name: tilbot
                env:
                  - name: SLACK_APP_TOKEN_FILE
                    value: /etc/tilbot/SLACK_APP_TOKEN
                  - name: SLACK_SIGNING_SECRET_FILE
                    $patch: delete
  - patch: |
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata:
        name: tilbot
      $patch: delete
