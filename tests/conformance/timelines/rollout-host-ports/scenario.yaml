# A surge pod cannot have a host port until an old pod has gone.
until: 125s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 8s
  kubectl: apply -f app.yaml
- at: 24s
  kubectl: set image deployment/web main=web:v2
- at: 56s
  kubectl: patch deployment web -p '{"spec":{"strategy":{"rollingUpdate":{"maxUnavailable":1}}}}'
