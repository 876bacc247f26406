# A scrape a minute, pods that are younger than that, and rates over two minutes.
until: 325s
flags: {metric-resolution: 60s}
load:
- workload: deployment/whole
  rate:
  - {at: 0s, rate: 22}
  - {at: 78s, rate: 90}
  - {at: 213s, rate: 20}
  cost: {cpu: 10m}
- workload: deployment/pods
  rate:
  - {at: 0s, rate: 24}
  - {at: 78s, rate: 90}
  - {at: 213s, rate: 20}
  metrics: [rps]
  metrics-window: 2m
- workload: deployment/external
  rate:
  - {at: 0s, rate: 30}
  - {at: 78s, rate: 100}
  - {at: 183s, rate: 20}
  metrics: [arrivals]
  metrics-window: 2m
timeline:
- {at: 0s, kubectl: apply -f cluster.yaml}
- {at: 5s, kubectl: apply -f app.yaml}
- {at: 50s, kubectl: create -f autoscalers.yaml}
