# Run it:            k8sim run scenario.yaml
# Look at a moment:  k8sim get pods -o wide --at 22m
# Ask for a cause:   k8sim why deployment/web
until: 45m
cluster:  # what is there at time 0: node pools, manifests, or a dump of a real cluster
  - {pool: general, count: 3, size: {cpu: 4, memory: 16Gi}, zones: [a, b, c]}
  - app.yaml
timeline:
  - {at: 1m, kubectl: set image deployment/web main=web:v2}
  - {at: 10m, kubectl: drain general-2 --ignore-daemonsets --timeout=5m}
  - {after: previous, kubectl: uncordon general-2}
  - {at: 20m, fail: {selector: topology.kubernetes.io/zone=a, for: 15m}}
