# Reading a FailedScheduling message. Each node reports the first filter that it fails, so the GPU
# nodes speak of their taint and not of their missing label.
until: 2m
cluster:
  - {pool: gpu, count: 2, size: {cpu: 4, memory: 16Gi}, taints: ["dedicated=gpu:NoSchedule"]}
  - {pool: hdd, count: 3, size: {cpu: 4, memory: 16Gi}}
  - {pool: ssd, count: 1, size: {cpu: 4, memory: 16Gi}, labels: {disk: ssd}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: first, labels: {app: first}}
    spec:
      containers:
        - {name: main, image: first:v1, resources: {requests: {cpu: 3}}}
      nodeSelector: {disk: ssd}
  - apiVersion: v1
    kind: Pod
    metadata: {name: second, labels: {app: second}}
    spec:
      containers:
        - {name: main, image: second:v1, resources: {requests: {cpu: 3}}}
      nodeSelector: {disk: ssd}
