# A pod waits for the one that it needs, and for the one that it shuns to be gone.
until: 100s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 8s
  kubectl: apply -f app.yaml
- at: 20s
  kubectl: apply -f cache.yaml
- at: 34s
  kubectl: apply -f loner.yaml
- at: 46s
  kubectl: delete deployment cache
- at: 66s
  kubectl: scale deployment/web --replicas=3
- at: 78s
  kubectl: delete pod loner
