# A drained or preempted StatefulSet pod comes back under its name, in order.
until: 135s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 4s
  kubectl: cordon n2
- at: 8s
  kubectl: apply -f app.yaml
- at: 34s
  kubectl: uncordon n2
- at: 36s
  kubectl: drain n1
- at: 84s
  kubectl: apply -f urgent.yaml
- at: 108s
  kubectl: uncordon n1
