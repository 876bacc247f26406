# A daemon makes room for itself, and follows labels and taints.
until: 115s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 8s
  kubectl: apply -f app.yaml
- at: 20s
  kubectl: apply -f agent.yaml
- at: 40s
  kubectl: label node n2 role=edge
- at: 60s
  kubectl: taint nodes n1 repair=1:NoSchedule
- at: 70s
  kubectl: label node n2 role-
- at: 90s
  kubectl: taint nodes n1 repair=1:NoExecute
