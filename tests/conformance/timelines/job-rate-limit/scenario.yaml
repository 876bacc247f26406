# Each pod costs the Job controller two requests. When the Job ended shows in its TTL.
until: 62s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 8s
  kubectl: apply -f app.yaml
