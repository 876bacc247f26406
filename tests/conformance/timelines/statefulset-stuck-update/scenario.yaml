# Which revision a pod comes back at while an update is stuck.
until: 115s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 8s
  kubectl: apply -f app.yaml
- at: 20s
  kubectl: apply -f bad.yaml
- at: 40s
  kubectl: delete pod plain-0 typed-0
- at: 60s
  kubectl: rollout undo statefulset/plain statefulset/typed statefulset/ordered
- at: 92s
  kubectl: delete pod ordered-2
