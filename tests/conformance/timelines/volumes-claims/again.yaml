apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: shared
spec:
  accessModes:
  - ReadWriteOnce
  storageClassName: shared
  resources:
    requests:
      storage: 5Gi
