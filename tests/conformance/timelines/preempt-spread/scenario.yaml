# Spread steers both the preemptors and the replacements of their victims.
until: 100s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 8s
  kubectl: apply -f app.yaml
- at: 24s
  kubectl: apply -f urgent.yaml
- at: 52s
  kubectl: apply -f spare.yaml
- at: 74s
  kubectl: delete deployment urgent
