apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namePrefix: dog-show-
resources:
  - ../../base
labels:
  - pairs:
      app.kubernetes.io/instance: dog-show
    includeSelectors: true
configMapGenerator:
  - name: world
    behavior: merge
    literals:
      - COURTYARD_WORLD=DogShow
      - COURTYARD_PUBLIC_URL=wss://dogs.example.org/dog-show
