# What every world shares. Each folder of ../worlds gives it a name, a label and settings.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - service.yaml
  - stateful-set.yaml
labels:
  - pairs:
      app.kubernetes.io/name: courtyard
    includeSelectors: true
configMapGenerator:
  - name: world
    literals:
      # The addresses of your ingress controller, which usually lie in the cluster's range for pods.
      - COURTYARD_TRUST_PROXIES=10.244.0.0/16
      - COURTYARD_REGISTRATION=invited
