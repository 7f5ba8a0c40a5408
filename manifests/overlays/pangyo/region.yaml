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
            - name: TILBOT_REGION
              value: pangyo
