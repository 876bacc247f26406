"""The PodGroup of the Coscheduling plugin, from kubernetes-sigs/scheduler-plugins."""

from typing import Annotated

from msgspec import Meta, field

from k8sim_events.objects.meta import Carried, KubeObject, Model
from k8sim_events.objects.quantity import ResourceList


class PodGroupSpec(Model):
    min_member: Annotated[int, Meta(ge=0)] = 0
    min_resources: ResourceList = {}
    schedule_timeout_seconds: Annotated[int, Meta(ge=0)] = 0


class PodGroup(KubeObject):
    versions = ("scheduling.x-k8s.io/v1alpha1", "scheduling.sigs.k8s.io/v1alpha1")
    plural = "podgroups"
    short_names = ("pg", "pgs")

    spec: PodGroupSpec = field(default_factory=PodGroupSpec)
    status: Carried = None
