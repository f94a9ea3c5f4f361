# What Google's load balancer needs, when it is the ingress.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - backend-config.yaml
patches:
  - target:
      kind: Service
    patch: |-
      apiVersion: v1
      kind: Service
      metadata:
        name: any
        annotations:
          cloud.google.com/backend-config: '{"default": "worlds"}'
          cloud.google.com/neg: '{"ingress": true}'
  # It connects from these ranges, and from no namespace.
  - target:
      kind: NetworkPolicy
    patch: |-
      - op: add
        path: /spec/ingress/0/from/-
        value: {ipBlock: {cidr: 130.211.0.0/22}}
      - op: add
        path: /spec/ingress/0/from/-
        value: {ipBlock: {cidr: 35.191.0.0/16}}
