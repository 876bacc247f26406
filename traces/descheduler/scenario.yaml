# A zone outage moves all of web to the other two zones, and nothing in Kubernetes moves it back.
# The descheduler does, one pod a round, as its budget allows.
name: descheduler
until: 1h
cluster:
  - {pool: general, count: 6, size: {cpu: 4, memory: 16Gi}, zones: [a, b, c]}
  - web.yaml
descheduler: {policy: policy.yaml, interval: 5m}
timeline:
  - {at: 5m, fail: {selector: topology.kubernetes.io/zone=a, for: 15m}}
