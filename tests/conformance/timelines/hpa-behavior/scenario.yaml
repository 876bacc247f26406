# Scaling policies, their selection, and stabilisation windows in both directions.
until: 385s
load:
- workload: deployment/most
  rate:
  - {at: 0s, rate: 20}
  - {at: 48s, rate: 140}
  - {at: 213s, rate: 10}
  cost: {cpu: 10m}
- workload: deployment/least
  rate:
  - {at: 0s, rate: 40}
  - {at: 48s, rate: 100}
  - {at: 63s, rate: 40}
  - {at: 108s, rate: 110}
  - {at: 228s, rate: 20}
  cost: {cpu: 10m}
- workload: deployment/never
  rate:
  - {at: 0s, rate: 20}
  - {at: 63s, rate: 60}
  - {at: 123s, rate: 10}
  cost: {cpu: 10m}
- workload: deployment/gaps
  rate:
  - {at: 0s, rate: 10}
  - {at: 48s, rate: 150}
  - {at: 153s, rate: 40}
  - {at: 273s, rate: 200}
  cost: {cpu: 10m}
timeline:
- {at: 0s, kubectl: apply -f cluster.yaml}
- {at: 5s, kubectl: apply -f app.yaml}
- {at: 20s, kubectl: create -f autoscalers.yaml}
