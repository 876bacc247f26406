# The three effects of a taint, on pods that are there already and on new ones.
until: 2m
cluster:
  - {pool: soft, count: 1, size: {cpu: 4, memory: 16Gi}, taints: ["aging:PreferNoSchedule"]}
  - {pool: closed, count: 1, size: {cpu: 4, memory: 16Gi}}
  - {pool: emptied, count: 1, size: {cpu: 4, memory: 16Gi}}
  - {pool: plain, count: 1, size: {cpu: 4, memory: 16Gi}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: stays, labels: {app: stays}}
    spec:
      containers: [{name: main, image: stays:v1}]
      nodeSelector: {pool: closed}
  - apiVersion: v1
    kind: Pod
    metadata: {name: goes, labels: {app: goes}}
    spec:
      containers: [{name: main, image: goes:v1}]
      nodeSelector: {pool: emptied}
  # Four fill the untainted node. Only the fifth takes the PreferNoSchedule one.
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: late}
    spec:
      replicas: 0
      selector: {matchLabels: {app: late}}
      template:
        metadata: {labels: {app: late}}
        spec:
          containers:
            - {name: main, image: late:v1, resources: {requests: {cpu: 1}}}
timeline:
  - at: 10s
    kubectl: taint node closed-1 repair:NoSchedule
  - at: 10s
    kubectl: taint node emptied-1 repair:NoExecute
  - {at: 20s, kubectl: scale deployment late --replicas=5}
