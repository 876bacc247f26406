# A second taint evicts those that lack a toleration, and moves no running timer.
until: 110s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 4s
  kubectl: cordon n2
- at: 8s
  kubectl: apply -f app.yaml
- at: 12s
  kubectl: uncordon n2
- at: 20s
  kubectl: taint nodes n1 first=1:NoExecute
- at: 30s
  kubectl: taint nodes n1 second=1:NoExecute
- at: 62s
  kubectl: taint nodes n1 first-
- at: 70s
  kubectl: cordon n1
