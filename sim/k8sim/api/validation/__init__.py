"""What the API server refuses as Invalid, in its words, for the fields that are simulated.

Values that the object types cannot hold, such as an unknown taint effect, never get this far.
"""

from k8sim.api.errors import invalid
from k8sim.api.validation import (
    autoscaling,
    batch,
    csi,
    devices,
    infrastructure,
    pods,
    policy,
    workloads,
)
from k8sim.api.validation.fields import Problems, missing
from k8sim.api.validation.meta import check_metadata
from k8sim.api.validation.updates import check_update
from k8sim_events.objects.autoscaling import HorizontalPodAutoscaler
from k8sim_events.objects.batch import CronJob, Job
from k8sim_events.objects.csi import CSINode, CSIStorageCapacity
from k8sim_events.objects.devices import (
    DeviceClass,
    ResourceClaim,
    ResourceClaimTemplate,
    ResourceSlice,
)
from k8sim_events.objects.grouping import Service
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.node import Node
from k8sim_events.objects.pod import Pod
from k8sim_events.objects.policy import (
    LimitRange,
    PodDisruptionBudget,
    PriorityClass,
    ResourceQuota,
    RuntimeClass,
)
from k8sim_events.objects.storage import PersistentVolume, PersistentVolumeClaim, StorageClass
from k8sim_events.objects.workloads import Workload


def validate(obj: Manifest, old: Manifest | None = None) -> None:
    """Raise `Refused` if `obj`, which has its defaults, is not valid, or may not replace `old`."""
    problems = _problems(obj)
    if old is not None:
        # What a dump's own server let through does not stand in the way of other changes.
        excused = set(_problems(old)) if problems else set()
        problems = [each for each in problems if each not in excused]
        problems += check_update(obj, old)
    if problems:
        raise invalid(obj.kind, obj.name, problems)


def _problems(obj: Manifest) -> list[str]:
    return [*check_metadata(obj.kind, obj.metadata, obj.name), *_check_body(obj)]


def _check_body(obj: Manifest) -> Problems:
    match obj:
        case Node():
            yield from infrastructure.check_node(obj)
        case Pod():
            yield from pods.check_spec("spec", obj.spec)
        case Job():
            yield from batch.check_job(obj)
        case CronJob():
            yield from batch.check_cron_job(obj)
        case PodDisruptionBudget():
            yield from policy.check_budget(obj.spec)
        case HorizontalPodAutoscaler():
            yield from autoscaling.check_autoscaler(obj.spec)
        case PriorityClass():
            yield from policy.check_priority_class(obj)
        case RuntimeClass():
            yield from policy.check_runtime_class(obj)
        case ResourceQuota():
            yield from policy.check_quota(obj.spec)
        case LimitRange():
            yield from policy.check_limit_range(obj.spec)
        case Service():
            yield from infrastructure.check_service(obj.spec)
        case PersistentVolumeClaim():
            yield from infrastructure.check_claim(obj.spec)
        case PersistentVolume():
            yield from infrastructure.check_volume(obj.spec)
        case CSINode():
            yield from csi.check_csi_node(obj)
        case CSIStorageCapacity():
            yield from csi.check_capacity(obj)
        case DeviceClass():
            yield from devices.check_selectors("spec.selectors", obj.spec.selectors)
        case ResourceSlice():
            yield from devices.check_slice(obj)
        case ResourceClaim():
            yield from devices.check_device_claim("spec.devices", obj.spec.devices)
        case ResourceClaimTemplate():
            yield from devices.check_device_claim("spec.spec.devices", obj.spec.spec.devices)
        case StorageClass() if not obj.provisioner:
            yield missing("provisioner")
        case _ if isinstance(obj, Workload):
            yield from workloads.check_workload(obj)
