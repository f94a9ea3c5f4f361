apiVersion: cloud.google.com/v1
kind: BackendConfig
metadata:
  name: worlds
spec:
  # It cuts each websocket after this long, which by default is 30 seconds.
  timeoutSec: 86400
