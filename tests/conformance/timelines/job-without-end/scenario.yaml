# A Job whose pods have no time of their own runs until its deadline, or until it is deleted.
until: 120s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 8s
  kubectl: apply -f app.yaml
- at: 20s
  kubectl: patch job endless -p '{"spec":{"parallelism":1}}'
- at: 100s
  kubectl: delete job endless
