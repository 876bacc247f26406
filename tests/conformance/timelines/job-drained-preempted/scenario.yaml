# An evicted or preempted pod counts against its Job, which backs off.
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
- at: 20s
  kubectl: drain n1
- at: 50s
  kubectl: apply -f urgent.yaml
- at: 70s
  kubectl: delete pod urgent
