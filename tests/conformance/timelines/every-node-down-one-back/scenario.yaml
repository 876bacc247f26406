# Eviction begins again as soon as one node is back.
until: 170s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 4s
  kubectl: cordon n3
- at: 8s
  kubectl: apply -f app.yaml
- at: 12s
  kubectl: uncordon n3
- at: 15s
  fail:
    nodes:
    - n1
    - n2
- at: 35s
  fail:
    nodes:
    - n3
    for: 65s
