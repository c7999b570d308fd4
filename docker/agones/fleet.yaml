apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: tickflock
spec:
  replicas: 2
  template:
    spec:
      ports:
        # One number on the node, for both UDP and TCP.
        - name: game
          portPolicy: Dynamic
          containerPort: 7777
          protocol: TCPUDP
      health:
        initialDelaySeconds: 10
        periodSeconds: 5
        failureThreshold: 3
      counters:
        players:
          count: 0
          capacity: 500
      template:
        metadata:
          annotations:
            prometheus.io/scrape: "true"
            prometheus.io/port: "7778"
        spec:
          terminationGracePeriodSeconds: 30
          containers:
            - name: tickflock
              # Push the image to a registry of yours, and name it here.
              image: tickflock:0.2.0
              args: [--max-clients, "500", --grace-seconds, "20", --log-format, json, --no-discovery]
              resources:
                requests: { cpu: 500m, memory: 128Mi }
                limits: { cpu: "1", memory: 512Mi }
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities:
                  drop: [ALL]
