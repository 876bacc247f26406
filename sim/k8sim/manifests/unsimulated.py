"""What could change a result and is not simulated. Simulating one takes it off these tables."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

import msgspec

from k8sim.manifests.device_versions import alpha_notices
from k8sim.manifests.quantities import pod_spec_of
from k8sim_events.objects.autoscaling import HorizontalPodAutoscaler
from k8sim_events.objects.csi import CSINode
from k8sim_events.objects.devices import PROTECTION, ResourceSlice
from k8sim_events.objects.grouping import Namespace
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.node import Node
from k8sim_events.objects.pod import PodSpec
from k8sim_events.objects.storage import PersistentVolume
from k8sim_events.objects.workloads import StatefulSet

_WEBHOOKS = "it refuses nothing, and injects only the containers that a dump's pods show"

KINDS = {
    "ScaledObject": "replica counts stay as they are set",
    "ScaledJob": "it starts no Jobs",
    "VerticalPodAutoscaler": "requests stay as they are set",
    "MutatingWebhookConfiguration": _WEBHOOKS,
    "ValidatingWebhookConfiguration": _WEBHOOKS,
    "MutatingAdmissionPolicy": _WEBHOOKS,
    "ValidatingAdmissionPolicy": _WEBHOOKS,
    "DeviceTaintRule": "it keeps no pod off any device",
    "NodePool": "no nodes are added or removed for it",
    "Provisioner": "no nodes are added or removed for it",
    "ProvisioningRequest": "no nodes are added for it",
    "CapacityBuffer": "no nodes are added for it",
    "PodGroup.scheduling.volcano.sh": "its pods are scheduled one by one",
    "PodGroup.scheduling.run.ai": "its pods are scheduled one by one",
    "ClusterQueue": "Jobs do not wait for its quota",
}
"""Kinds that are left out, with what follows. Other kinds are only counted."""

_CUSTOM_WORKLOAD = "it makes no pods, though those that a dump holds for it are kept running"
_WORKLOAD_KEYS = {"replicas", "instances", "template", "podTemplate", "jobTemplate"}
_SIMULATED_FINALIZERS = (
    "kubernetes.io/p",
    "batch.kubernetes.io/",
    "service.kubernetes.io/",
    PROTECTION,
)

_DRIVER_IDS = "csi.volume.kubernetes.io/nodeid"
_CLAIMS = {"persistentVolumeClaim", "ephemeral"}

_NAMESPACE_PLACEMENT = {
    "openshift.io/node-selector",
    "scheduler.alpha.kubernetes.io/defaultTolerations",
    "scheduler.alpha.kubernetes.io/node-selector",
}

_POD_FIELDS: dict[str, Callable[[PodSpec], object]] = {
    "readinessGates are not simulated: they count as passed": lambda spec: spec.readiness_gates,
}
_FIELDS: dict[str, Callable[[Manifest], object]] = {
    "finalizers are not simulated: they hold up no deletion": lambda obj: (
        obj.metadata.finalizers
        and any(not name.startswith(_SIMULATED_FINALIZERS) for name in obj.metadata.finalizers)
    ),
    "an autoscaler's own tolerance is dropped, as Kubernetes 1.34 drops it": lambda obj: (
        isinstance(obj, HorizontalPodAutoscaler)
        and (rules := obj.spec.behavior)
        and (rules.scale_up.tolerance, rules.scale_down.tolerance) != (None, None)
    ),
    "autoscaling to zero is not simulated: minReplicas counts as 1": lambda obj: (
        isinstance(obj, HorizontalPodAutoscaler) and not obj.spec.min_replicas
    ),
    "a namespace's default node selector and tolerations are not given to new pods": lambda obj: (
        isinstance(obj, Namespace) and not _NAMESPACE_PLACEMENT.isdisjoint(obj.annotations)
    ),
    "the Recycle policy is not simulated: a released volume is not offered again": lambda obj: (
        isinstance(obj, PersistentVolume) and obj.spec.persistent_volume_reclaim_policy == "Recycle"
    ),
}


def about_kind(kind: str, is_custom: bool, body: Any) -> str:
    """The notice for an object that is left out; empty if it is harmless."""
    effect = KINDS.get(kind)
    if effect is None and is_custom:
        match msgspec.json.decode(body):
            case {"spec": dict() as spec} if spec.keys() & _WORKLOAD_KEYS:
                effect = _CUSTOM_WORKLOAD
    return f"{kind} is not simulated: {effect}" if effect else ""


def about_fields(manifest: Manifest) -> Iterator[str]:
    for notice, applies in _FIELDS.items():
        if applies(manifest):
            yield notice
    yield from alpha_notices(manifest)
    if found := pod_spec_of(manifest):
        for notice, is_set in _POD_FIELDS.items():
            if is_set(found[1]):
                yield notice


def about_cluster(manifests: Iterable[Manifest]) -> Iterator[str]:
    """What shows only when the objects of the starting cluster are taken together."""
    objects = list(manifests)
    if (
        any(isinstance(obj, Node) and _DRIVER_IDS in obj.annotations for obj in objects)
        and not any(isinstance(obj, CSINode) for obj in objects)
        and any(map(_has_claims, objects))
    ):
        yield (
            "The nodes run storage drivers, but their CSINodes are not given, so any number of"
            " volumes can be attached to each. Add `kubectl get csinodes -o json`."
        )
    slices = [obj.spec for obj in objects if isinstance(obj, ResourceSlice) and not obj.is_pattern]
    listed = Counter(
        (spec.driver, spec.pool.name, spec.pool.generation, device.name)
        for spec in slices
        for device in spec.devices
    )
    for driver, pool, _, device in islice((key for key, n in listed.items() if n > 1), 1):
        yield (
            f"The pool {driver}/{pool} lists the device {device} twice. Kubernetes would allocate"
            " nothing from such a pool; here it is one device."
        )


def _has_claims(obj: Manifest) -> bool:
    if isinstance(obj, StatefulSet) and obj.spec.volume_claim_templates:
        return True
    found = pod_spec_of(obj)
    return bool(found and any(_CLAIMS & volume.keys() for volume in found[1].volumes))
