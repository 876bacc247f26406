"""Manifests for storage."""

from k8sim_events.objects.node import ZONE
from tests.support import node, obj, pods, state, workload

EBS = "ebs.csi.aws.com"
ZONES = [node(f"{zone}{number}", zone=zone) for zone in "abc" for number in (1, 2)]


def storage_class(name="disk", provisioner=EBS, waits=True, default=False, **more):
    mode = "WaitForFirstConsumer" if waits else "Immediate"
    marks = {"storageclass.kubernetes.io/is-default-class": "true"} if default else None
    body = {"provisioner": provisioner, "volumeBindingMode": mode, **more}
    return obj("StorageClass", name, "storage.k8s.io/v1", annotations=marks, **body)


def csi_driver(name, **spec):
    return obj("CSIDriver", name, "storage.k8s.io/v1", spec=spec)


def volume(name, size="10Gi", zone=None, labels=None, mode="ReadWriteOnce", **more):
    spec = {"capacity": {"storage": size}, "accessModes": [mode], "storageClassName": "disk"}
    spec["csi"] = {"driver": EBS, "volumeHandle": name}
    if zone:
        term = {"matchExpressions": [{"key": ZONE, "operator": "In", "values": [zone]}]}
        spec["nodeAffinity"] = {"required": {"nodeSelectorTerms": [term]}}
    return obj("PersistentVolume", name, labels=labels, spec=spec | more)


def claim(name="data", size="5Gi", of="disk", mode="ReadWriteOnce", **more):
    spec = {"accessModes": [mode], "resources": {"requests": {"storage": size}}}
    named = {} if of is None else {"storageClassName": of}
    return obj("PersistentVolumeClaim", name, spec=spec | named | more)


def using(*claims):
    return [{"name": name, "persistentVolumeClaim": {"claimName": name}} for name in claims]


def database(replicas=1, of="disk", **options):
    template = {"metadata": {"name": "data"}, "spec": claim(of=of)["spec"]}
    spec = {"serviceName": "db", "volumeClaimTemplates": [template]}
    return workload("StatefulSet", "db", replicas, spec=spec, **options)


def zones(run, at=None):
    """Each pod's zone; empty if it is unbound."""
    nodes = state(run, at).nodes
    return {p.name: nodes[p.node].labels[ZONE] if p.node else "" for p in pods(run, at)}


def stored(run, name, kind="PersistentVolumeClaim/default", at=None):
    return state(run, at).objects.get(f"{kind}/{name}")
