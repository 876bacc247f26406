# Without `behavior`: doubling at most, the tolerance, and five minutes before shrinking.
until: 505s
load:
- workload: deployment/web
  rate:
  - {at: 0s, rate: 20}
  - {at: 48s, rate: 130}
  - {at: 138s, rate: 70}
  - {at: 183s, rate: 30}
  cost: {cpu: 10m}
- workload: deployment/idle
  rate:
  - {at: 0s, rate: 5}
  cost: {cpu: 10m}
- workload: deployment/steady
  rate:
  - {at: 0s, rate: 44}
  - {at: 63s, rate: 36}
  - {at: 93s, rate: 45}
  - {at: 153s, rate: 90}
  cost: {cpu: 10m}
timeline:
- {at: 0s, kubectl: apply -f cluster.yaml}
- {at: 5s, kubectl: apply -f app.yaml}
- {at: 20s, kubectl: create -f autoscalers.yaml}
