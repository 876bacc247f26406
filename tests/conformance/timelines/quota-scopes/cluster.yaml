apiVersion: v1
kind: Node
metadata:
  name: n1
  labels:
    kubernetes.io/hostname: n1
status:
  capacity:
    cpu: '32'
    memory: 64Gi
    pods: '110'
  allocatable:
    cpu: '32'
    memory: 64Gi
    pods: '110'
---
apiVersion: v1
kind: Node
metadata:
  name: n2
  labels:
    kubernetes.io/hostname: n2
status:
  capacity:
    cpu: '32'
    memory: 64Gi
    pods: '110'
  allocatable:
    cpu: '32'
    memory: 64Gi
    pods: '110'
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: high
value: 1000
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: high
spec:
  hard:
    pods: '2'
  scopeSelector:
    matchExpressions:
    - scopeName: PriorityClass
      operator: In
      values:
      - high
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: best-effort
spec:
  hard:
    pods: '3'
  scopes:
  - BestEffort
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: bounded
spec:
  hard:
    requests.cpu: 250m
  scopes:
  - Terminating
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: objects
spec:
  hard:
    count/deployments.apps: '3'
