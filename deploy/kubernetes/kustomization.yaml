apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: courtyard
resources:
  - namespace.yaml
  - network-policy.yaml
  - ingress.yaml
  - worlds/garden
  - worlds/dog-show
# With the ingress of Google Kubernetes Engine:
# components: [gke]
images:
  - name: courtyard-server
    newName: registry.example.org/courtyard-server
    newTag: 0.1.0
