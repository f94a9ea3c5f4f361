apiVersion: v1
kind: Namespace
metadata:
  name: courtyard
  labels:
    pod-security.kubernetes.io/enforce: restricted
