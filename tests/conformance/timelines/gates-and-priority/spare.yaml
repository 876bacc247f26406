apiVersion: v1
kind: Node
metadata:
  name: n2
  labels:
    kubernetes.io/hostname: n2
    topology.kubernetes.io/zone: a
status:
  capacity:
    cpu: '3'
    memory: 16Gi
    pods: '110'
  allocatable:
    cpu: '3'
    memory: 16Gi
    pods: '110'
