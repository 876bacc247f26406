# Which pods are woken when the pod that kept them off a node goes.
until: 85s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 8s
  kubectl: apply -f app.yaml
- at: 14s
  kubectl: apply -f late.yaml
- at: 26s
  kubectl: delete pod hermit
- at: 48s
  kubectl: delete pod noisy
- at: 70s
  kubectl: label node n1 touched=yes
