# A paused rollout follows a change of replicas, and its deadline stands still.
until: 130s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 8s
  kubectl: apply -f app.yaml
- at: 30s
  kubectl: set image deployment/web main=web:v2
- at: 34s
  kubectl: rollout pause deployment/web
- at: 60s
  kubectl: scale deployment/web --replicas=9
- at: 84s
  kubectl: rollout resume deployment/web
