# An API follows two days of traffic. At the second day's peak it loses a zone for half an hour.
name: daily-wave
until: 2d
cluster:
  - {pool: general, count: 6, size: {cpu: 4, memory: 16Gi}, zones: [a, b, c], price: 0.19}
  - api.yaml
load:
  - workload: deployment/api
    wave: {low: 150, high: 1200, peak: 14h}
    cost: {cpu: 5m} # 5 ms of CPU a request
    idle: {cpu: 20m}
timeline:
  - {at: 1d14h, fail: {selector: topology.kubernetes.io/zone=a, for: 30m}}
