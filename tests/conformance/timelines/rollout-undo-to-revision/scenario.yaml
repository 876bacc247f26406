# Undo goes to a named revision, which then takes the next number.
until: 130s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 8s
  kubectl: apply -f app.yaml
- at: 22s
  kubectl: set image deployment/web deployment/solo main=app:v2
- at: 44s
  kubectl: set image deployment/web deployment/solo main=app:v3
- at: 66s
  kubectl: rollout undo deployment/web deployment/solo --to-revision=1
- at: 88s
  kubectl: rollout undo deployment/web deployment/solo --to-revision=1
- at: 98s
  kubectl: rollout undo deployment/web deployment/solo
