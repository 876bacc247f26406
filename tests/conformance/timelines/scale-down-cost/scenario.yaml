# Deletion cost comes before crowding, and crowding before age.
until: 100s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 4s
  kubectl: cordon n2 n3
- at: 8s
  kubectl: apply -f app.yaml
- at: 11s
  kubectl: annotate pods -l app=web controller.kubernetes.io/pod-deletion-cost=10
- at: 13s
  kubectl: cordon n1
- at: 14s
  kubectl: uncordon n2
- at: 17s
  kubectl: scale deployment/web --replicas=7
- at: 20s
  kubectl: cordon n2
- at: 21s
  kubectl: uncordon n3
- at: 24s
  kubectl: scale deployment/web --replicas=8
- at: 38s
  kubectl: scale deployment/web --replicas=6
- at: 58s
  kubectl: scale deployment/web --replicas=4
- at: 78s
  kubectl: scale deployment/web --replicas=2
