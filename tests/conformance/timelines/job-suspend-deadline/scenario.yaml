# Suspending is no failure, and a deleted pod is one. Resuming restarts the deadline, unless that has passed.
until: 145s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 8s
  kubectl: apply -f app.yaml
- at: 20s
  kubectl: delete pod -l app=deleted --wait=false
- at: 30s
  kubectl: patch job paused late -p '{"spec":{"suspend":true}}'
- at: 60s
  kubectl: patch job paused late -p '{"spec":{"suspend":false}}'
