# A rollout goes on past a dead node, whose old pods it can only mark for deletion.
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
- at: 35s
  fail:
    nodes:
    - n1
- at: 38s
  kubectl: cordon n1
- at: 40s
  kubectl: set image deployment/web main=web:v2
