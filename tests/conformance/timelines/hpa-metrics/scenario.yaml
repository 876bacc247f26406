# Each kind of metric and of target.
until: 205s
load:
- workload: deployment/memory
  rate:
  - {at: 0s, rate: 20}
  - {at: 48s, rate: 60}
  - {at: 123s, rate: 15}
  cost: {memory: 4Mi}
  idle: {memory: 40Mi}
- workload: deployment/container
  rate:
  - {at: 0s, rate: 24}
  - {at: 48s, rate: 65}
  - {at: 123s, rate: 20}
  cost: {cpu: 10m}
  idle: {cpu: 10m}
- workload: deployment/whole
  rate:
  - {at: 0s, rate: 22}
  - {at: 48s, rate: 65}
  - {at: 123s, rate: 20}
  cost: {cpu: 10m}
- workload: deployment/pods
  rate:
  - {at: 0s, rate: 24}
  - {at: 48s, rate: 70}
  - {at: 123s, rate: 20}
  cost: {cpu: 10m}
  metrics: [rps]
- workload: deployment/object
  rate:
  - {at: 0s, rate: 40}
  - {at: 48s, rate: 60}
  - {at: 93s, rate: 42}
  - {at: 123s, rate: 20}
  cost: {cpu: 10m}
  metrics: [hits]
- workload: deployment/external
  rate:
  - {at: 0s, rate: 30}
  - {at: 48s, rate: 100}
  - {at: 123s, rate: 20}
  cost: {cpu: 10m}
  metrics: [arrivals]
timeline:
- {at: 0s, kubectl: apply -f cluster.yaml}
- {at: 5s, kubectl: apply -f app.yaml}
- {at: 20s, kubectl: create -f autoscalers.yaml}
