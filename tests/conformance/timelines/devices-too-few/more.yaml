apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata:
  name: n3
spec:
  driver: gpu.example.com
  nodeName: n3
  pool:
    name: n3
    generation: 1
    resourceSliceCount: 1
  devices:
  - name: gpu-0
  - name: gpu-1
