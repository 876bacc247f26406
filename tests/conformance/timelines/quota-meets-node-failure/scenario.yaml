# Pods that are stuck terminating hold their quota long past their grace.
until: 150s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 4s
  kubectl: cordon n2
- at: 8s
  kubectl: apply -f app.yaml
- at: 12s
  kubectl: uncordon n2
- at: 15s
  fail:
    nodes:
    - n1
