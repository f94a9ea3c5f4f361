# A world opens no connections, and takes them on one port.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: worlds
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: courtyard
  policyTypes: [Ingress, Egress]
  ingress:
    # Add a `from` here to admit only your ingress controller and your monitoring.
    - ports:
        - port: http
