# New pods start beside old ones, on two nodes at a time; a broken image holds at that.
until: 150s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 8s
  kubectl: apply -f app.yaml
- at: 36s
  kubectl: set image daemonset/agent main=agent:v2
- at: 122s
  kubectl: patch daemonset agent -p '{"spec":{"template":{"metadata":{"annotations":{"sim/startup":"never"}}}}}'
- at: 136s
  kubectl: rollout undo daemonset/agent
