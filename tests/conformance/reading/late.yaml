apiVersion: v1
kind: Pod
metadata:
  name: trainer
  annotations: {sim/startup: 1s}
spec:
  priorityClassName: urgent
  nodeSelector: {kubernetes.io/hostname: n2}
  containers: [{name: main, image: "trainer:v1", resources: {limits: {example.com/gpu: 1}}}]
