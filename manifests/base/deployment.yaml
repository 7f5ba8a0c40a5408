apiVersion: apps/v1
kind: Deployment
metadata:
  name: tilbot
  labels:
    app.kubernetes.io/name: tilbot
spec:
  # Two, so that draining a node does not take the region out.
  replicas: 2
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: tilbot
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tilbot
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"
    spec:
      automountServiceAccountToken: false
      # The Service named tilbot would otherwise add TILBOT_PORT and the like to the environment.
      enableServiceLinks: false
      # A pod waits 5 s after failing readiness, then drains for at most 20 s.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: tilbot
      containers:
        - name: tilbot
          image: tilbot
          args: [serve]
          env:
            - name: TILBOT_LISTEN
              value: 0.0.0.0:3000
            - name: TILBOT_OPS_LISTEN
              value: 0.0.0.0:9090
            - name: TILBOT_INDEX_DIR
              value: /var/lib/tilbot/index
            - name: SLACK_BOT_TOKEN_FILE
              value: /etc/tilbot/SLACK_BOT_TOKEN
            - name: SLACK_SIGNING_SECRET_FILE
              value: /etc/tilbot/SLACK_SIGNING_SECRET
            - name: DATABASE_URL_FILE
              value: /etc/tilbot/DATABASE_URL
            - name: REDIS_URL_FILE
              value: /etc/tilbot/REDIS_URL
            # Not a file: the token is optional, and a missing file stops the start.
            - name: TILBOT_API_TOKEN
              valueFrom:
                secretKeyRef:
                  name: tilbot
                  key: TILBOT_API_TOKEN
                  optional: true
          ports:
            - name: http
              containerPort: 3000
            - name: ops
              containerPort: 9090
          # Five minutes, since a pod applies migrations before it serves.
          startupProbe:
            httpGet:
              path: /healthz
              port: ops
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet:
              path: /healthz
              port: ops
            periodSeconds: 10
            timeoutSeconds: 3
          readinessProbe:
            httpGet:
              path: /readyz
              port: ops
            periodSeconds: 2
            timeoutSeconds: 3
            failureThreshold: 2
          resources:
            requests:
              cpu: 50m
              memory: 128Mi
            # No CPU limit: throttling would eat into the 3 s that Slack allows for an answer.
            limits:
              memory: 512Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: secrets
              mountPath: /etc/tilbot
              readOnly: true
            - name: index
              mountPath: /var/lib/tilbot/index
      volumes:
        - name: secrets
          secret:
            secretName: tilbot
            defaultMode: 0440
        # Each pod builds its own search index. A million items take up to 1 GB, and twice that while it is rewritten.
        - name: index
          emptyDir:
            sizeLimit: 2Gi
