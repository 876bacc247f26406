apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu}
spec:
  selectors:
    - cel: {expression: device.driver == "gpu.example.com"}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: h100, annotations: {sim/for-each-node: "true"}}
spec:
  driver: gpu.example.com
  nodeSelector:
    nodeSelectorTerms: [{matchExpressions: [{key: gpu, operator: In, values: [h100]}]}]
  devices:
    - {name: gpu-0, capacity: {memory: {value: 80Gi}}}
    - {name: gpu-1, capacity: {memory: {value: 80Gi}}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: l4, annotations: {sim/for-each-node: "true"}}
spec:
  driver: gpu.example.com
  nodeSelector:
    nodeSelectorTerms: [{matchExpressions: [{key: gpu, operator: In, values: [l4]}]}]
  devices:
    - {name: gpu-0, attributes: {numa: {int: 0}}, capacity: {memory: {value: 24Gi}}}
    - {name: gpu-1, attributes: {numa: {int: 0}}, capacity: {memory: {value: 24Gi}}}
    - {name: gpu-2, attributes: {numa: {int: 1}}, capacity: {memory: {value: 24Gi}}}
    - {name: gpu-3, attributes: {numa: {int: 1}}, capacity: {memory: {value: 24Gi}}}
