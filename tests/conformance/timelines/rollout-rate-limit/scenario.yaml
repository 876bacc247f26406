# A rollout of 200 pods takes as long as its 400 requests do.
until: 110s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 8s
  kubectl: apply -f app.yaml
- at: 30s
  kubectl: set image deployment/web main=web:v2
