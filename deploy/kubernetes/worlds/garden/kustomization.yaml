apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namePrefix: garden-
resources:
  - ../../base
labels:
  - pairs:
      app.kubernetes.io/instance: garden
    includeSelectors: true
configMapGenerator:
  - name: world
    behavior: merge
    literals:
      - COURTYARD_WORLD=garden
      - COURTYARD_PUBLIC_URL=wss://dogs.example.org/garden
