# A drain and a rollout each keep to their own limit, at the same time.
until: 125s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 4s
  kubectl: cordon n2
- at: 8s
  kubectl: apply -f app.yaml
- at: 12s
  kubectl: uncordon n2
- at: 34s
  kubectl: cordon n1
- at: 36s
  kubectl: set image deployment/web main=web:v2
- at: 48s
  kubectl: drain n1
