apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: whole}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: whole}
  minReplicas: 1
  maxReplicas: 9
  metrics:
  - type: Resource
    resource:
      name: cpu
      target: {type: Utilization, averageUtilization: 70}
  - type: Resource
    resource:
      name: cpu
      target: {type: AverageValue, averageValue: 250m}
  behavior:
    scaleDown: {stabilizationWindowSeconds: 30}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: pods}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: pods}
  minReplicas: 1
  maxReplicas: 9
  metrics:
  - type: Pods
    pods:
      metric: {name: rps}
      target: {type: AverageValue, averageValue: '12'}
  behavior:
    scaleDown: {stabilizationWindowSeconds: 30}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: external}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: external}
  minReplicas: 1
  maxReplicas: 9
  metrics:
  - type: External
    external:
      metric: {name: arrivals}
      target: {type: AverageValue, averageValue: '15'}
  behavior:
    scaleDown: {stabilizationWindowSeconds: 30}
