# A Job replaces the pods of a dead node once they are evicted and its back-off is over.
until: 160s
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
    for: 115s
