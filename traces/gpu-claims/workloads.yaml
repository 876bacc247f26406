apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: inference}
spec:
  spec:
    devices:
      requests:
        - name: gpu
          firstAvailable:
            - name: large
              deviceClassName: gpu
              selectors:
                - cel:
                    expression: device.capacity["gpu.example.com"].memory.isGreaterThan(quantity("40Gi"))
            - {name: pair, deviceClassName: gpu, count: 2}
      constraints:
        - {requests: [gpu/pair], matchAttribute: gpu.example.com/numa}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: training}
spec:
  spec:
    devices:
      requests:
        - {name: gpu, exactly: {deviceClassName: gpu, count: 2}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: inference}
spec:
  replicas: 4
  selector: {matchLabels: {app: inference}}
  template:
    metadata: {labels: {app: inference}, annotations: {sim/startup: 90s}}
    spec:
      # Kubernetes 1.34 does not rank nodes by the alternative that they would give.
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 100, preference: {matchExpressions: [{key: gpu, operator: In, values: [h100]}]}}
      resourceClaims: [{name: gpu, resourceClaimTemplateName: inference}]
      containers:
        - name: main
          image: inference:v1
          resources: {requests: {cpu: 4, memory: 16Gi}, claims: [{name: gpu}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: training}
spec:
  parallelism: 3
  completions: 3
  template:
    metadata: {annotations: {sim/run-for: 40m}}
    spec:
      restartPolicy: Never
      nodeSelector: {gpu: l4}
      resourceClaims: [{name: gpu, resourceClaimTemplateName: training}]
      containers:
        - name: main
          image: training:v1
          resources: {requests: {cpu: 4, memory: 16Gi}, claims: [{name: gpu}]}
