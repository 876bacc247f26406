# A dead node uses up maxUnavailable, and holds a rollout until it is back.
until: 150s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 8s
  kubectl: apply -f app.yaml
- at: 15s
  fail:
    nodes:
    - n1
    for: 85s
- at: 80s
  kubectl: set image daemonset/agent main=agent:v2
