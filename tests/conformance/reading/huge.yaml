apiVersion: v1
kind: Pod
metadata: {name: huge}
spec:
  containers: [{name: main, image: "huge:v1", resources: {requests: {cpu: 64}}}]
