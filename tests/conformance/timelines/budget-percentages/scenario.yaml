# Percentages round up against the controllers' sizes; a DaemonSet has no size to go by.
until: 110s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 5s
  kubectl: apply -f apps.yaml
- at: 34s
  kubectl: scale deployment/web --replicas=11
- at: 34s
  kubectl: scale deployment/api --replicas=8
- at: 62s
  kubectl: delete pod db-0
- at: 62s
  kubectl: label pod loose-1 app=web --overwrite
- at: 92s
  kubectl: scale deployment/web --replicas=2
