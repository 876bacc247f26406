# Scaling to zero and back ends a stuck rollout on the new release.
until: 115s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 8s
  kubectl: apply -f app.yaml
- at: 20s
  kubectl: apply -f bad.yaml
- at: 32s
  kubectl: scale deployment/web --replicas=0
- at: 52s
  kubectl: scale deployment/web --replicas=3
- at: 88s
  kubectl: rollout undo deployment/web
