apiVersion: v1
kind: Node
metadata:
  name: n1
  labels:
    kubernetes.io/hostname: n1
  annotations:
    volumes.kubernetes.io/controller-managed-attach-detach: 'true'
spec: {}
status:
  capacity:
    cpu: '4'
    memory: 16Gi
    pods: '110'
  allocatable:
    cpu: '4'
    memory: 16Gi
    pods: '110'
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata:
  name: n1
spec:
  drivers:
  - name: ebs.csi.aws.com
    nodeID: n1
    allocatable:
      count: 1
  - name: files.example.com
    nodeID: n1
    allocatable:
      count: 1
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata:
  name: files.example.com
spec:
  attachRequired: false
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: low
value: 1
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: high
value: 100
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: disk
provisioner: ebs.csi.aws.com
volumeBindingMode: Immediate
---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: a
spec:
  capacity:
    storage: 10Gi
  accessModes:
  - ReadWriteOnce
  storageClassName: disk
  csi:
    driver: ebs.csi.aws.com
    volumeHandle: a
  claimRef:
    namespace: default
    name: a
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: a
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 5Gi
  storageClassName: disk
  volumeName: a
---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: b
spec:
  capacity:
    storage: 10Gi
  accessModes:
  - ReadWriteOnce
  storageClassName: disk
  csi:
    driver: ebs.csi.aws.com
    volumeHandle: b
  claimRef:
    namespace: default
    name: b
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: b
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 5Gi
  storageClassName: disk
  volumeName: b
---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: c
spec:
  capacity:
    storage: 10Gi
  accessModes:
  - ReadWriteOnce
  storageClassName: disk
  csi:
    driver: files.example.com
    volumeHandle: c
  claimRef:
    namespace: default
    name: c
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: c
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 5Gi
  storageClassName: disk
  volumeName: c
---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: d
spec:
  capacity:
    storage: 10Gi
  accessModes:
  - ReadWriteOnce
  storageClassName: disk
  csi:
    driver: files.example.com
    volumeHandle: d
  claimRef:
    namespace: default
    name: d
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: d
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 5Gi
  storageClassName: disk
  volumeName: d
