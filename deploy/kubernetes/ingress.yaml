# Never rewrite these paths, or send / to a world: either would publish its /metrics.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: worlds
spec:
  tls:
    - hosts: [dogs.example.org]
      secretName: courtyard-tls
  rules:
    - host: dogs.example.org
      http:
        paths:
          - path: /garden
            pathType: Prefix
            backend:
              service:
                name: garden-world
                port:
                  name: http
          - path: /dog-show
            pathType: Prefix
            backend:
              service:
                name: dog-show-world
                port:
                  name: http
