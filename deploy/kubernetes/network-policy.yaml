# A world opens no connections, and takes them on one port. Whoever reaches that port can read /metrics, and from a
# trusted address can claim to be anybody's proxy, so only the namespaces with this label may.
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
    - from:
        - namespaceSelector:
            matchLabels:
              courtyard-access: "true"
      ports:
        - port: http
