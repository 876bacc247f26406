# A node that is back in time keeps the pods that could wait for it.
until: 135s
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
    for: 85s
