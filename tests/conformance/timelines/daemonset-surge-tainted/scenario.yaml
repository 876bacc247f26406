# Two nodes are tainted, so no new pod may start beside the old one there. The old ones go all the same.
until: 95s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 8s
  kubectl: apply -f app.yaml
- at: 24s
  kubectl: taint nodes n1 n2 closed:NoSchedule
- at: 36s
  kubectl: set image daemonset/agent main=agent:v2
