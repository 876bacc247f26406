# Each concurrency policy. `@every` counts from creation, so the phase of the real clock is no matter.
until: 175s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 8s
  kubectl: apply -f app.yaml
- at: 105s
  kubectl: patch cronjob resumed -p '{"spec":{"suspend":false}}'
