apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: tickflock
spec:
  fleetName: tickflock
  policy:
    # Keeps two servers ready beyond those that are allocated.
    type: Buffer
    buffer:
      bufferSize: 2
      minReplicas: 2
      maxReplicas: 50
