apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: most}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: most}
  minReplicas: 1
  maxReplicas: 20
  metrics:
  - type: Resource
    resource:
      name: cpu
      target: {type: Utilization, averageUtilization: 50}
  behavior:
    scaleUp:
      policies:
      - {type: Pods, value: 2, periodSeconds: 30}
      - {type: Percent, value: 50, periodSeconds: 45}
    scaleDown:
      stabilizationWindowSeconds: 30
      policies:
      - {type: Percent, value: 30, periodSeconds: 30}
      - {type: Pods, value: 3, periodSeconds: 60}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: least}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: least}
  minReplicas: 2
  maxReplicas: 12
  metrics:
  - type: Resource
    resource:
      name: cpu
      target: {type: Utilization, averageUtilization: 50}
  behavior:
    scaleUp:
      stabilizationWindowSeconds: 40
      selectPolicy: Min
      policies:
      - {type: Pods, value: 3, periodSeconds: 15}
      - {type: Percent, value: 40, periodSeconds: 20}
    scaleDown:
      stabilizationWindowSeconds: 0
      selectPolicy: Min
      policies:
      - {type: Pods, value: 2, periodSeconds: 90}
      - {type: Percent, value: 50, periodSeconds: 15}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: never}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: never}
  minReplicas: 1
  maxReplicas: 8
  metrics:
  - type: Resource
    resource:
      name: cpu
      target: {type: Utilization, averageUtilization: 50}
  behavior:
    scaleDown: {selectPolicy: Disabled, stabilizationWindowSeconds: 15}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: gaps}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: gaps}
  minReplicas: 1
  maxReplicas: 16
  metrics:
  - type: Resource
    resource:
      name: cpu
      target: {type: Utilization, averageUtilization: 50}
  behavior:
    scaleDown: {stabilizationWindowSeconds: 60}
