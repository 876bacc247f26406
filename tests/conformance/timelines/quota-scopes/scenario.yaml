# Each scope counts its own pods, and a pod that ends or is deleted makes room.
until: 80s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 10s
  kubectl: apply -f apps.yaml
- at: 12s
  kubectl: apply -f tasks.yaml
- at: 42s
  kubectl: apply -f tasks.yaml
- at: 44s
  kubectl: delete deployment web
- at: 62s
  kubectl: apply -f apps.yaml
