"""Which type an `apiVersion` and a `kind` stand for, retired versions included."""

from typing import Any

from k8sim.manifests import device_versions, old_autoscalers
from k8sim_events.errors import InputError
from k8sim_events.objects.kinds import KINDS, Manifest
from k8sim_events.wording import did_you_mean

_OLD_APPS = ("apps/v1beta2", "apps/v1beta1", "extensions/v1beta1")
_RETIRED = {
    "PodDisruptionBudget": ("policy/v1beta1",),
    "HorizontalPodAutoscaler": (*old_autoscalers.VERSIONS, "autoscaling/v2beta2"),
    "CronJob": ("batch/v1beta1", "batch/v2alpha1"),
    "PriorityClass": ("scheduling.k8s.io/v1beta1", "scheduling.k8s.io/v1alpha1"),
    "RuntimeClass": ("node.k8s.io/v1beta1",),
    **dict.fromkeys(
        ("CSIDriver", "CSINode", "CSIStorageCapacity", "StorageClass"), ("storage.k8s.io/v1beta1",)
    ),
    **dict.fromkeys(device_versions.KINDS, device_versions.VERSIONS),
    # The versions before this one had other defaults for selectors and strategies.
    **dict.fromkeys(("DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"), ("apps/v1beta2",)),
}
"""Versions whose objects can be put in today's terms. Of these, 1.34 serves only autoscaling/v1."""

_SIMULATED_GROUPS = {
    "extensions",
    *(known.versions[0].rpartition("/")[0] for known in KINDS.values()),
}
_THEIR_OTHER_KINDS = (
    *(
        "Binding",
        "ComponentStatus",
        "Config",
        "ConfigMap",
        "Endpoints",
        "Event",
        "Eviction",
        "Ingress",
    ),
    *("List", "NetworkPolicy", "PodSecurityPolicy", "PodTemplate"),
    *("Scale", "Secret", "ServiceAccount", "Status", "Workload"),
    *("VolumeAttachment", "VolumeAttributesClass"),
    "DeviceTaintRule",
)


def group_of(api_version: str) -> str:
    return api_version.rpartition("/")[0]


def is_custom(api_version: str) -> bool:
    """Kubernetes' own groups have no dot, or end in k8s.io."""
    group = group_of(api_version)
    return "." in group and not group.endswith(".k8s.io")


def simulated_type(api_version: str, kind: str, source: str) -> type[Manifest] | None:
    """None for a kind that is not simulated, or a custom resource that shares a name."""
    known = KINDS.get(kind)
    if known is None:
        _check_other_kind(group_of(api_version), kind, source)
        return None
    if api_version in known.versions or api_version in _RETIRED.get(kind, ()):
        return known
    if is_custom(api_version):
        return None
    problem = f"is not served in {api_version!r}" if api_version else "has no apiVersion"
    selector = ", which needs spec.selector" if api_version in _OLD_APPS else ""
    raise InputError(f"{source}: this {kind} {problem}; use {known.versions[0]}{selector}")


def _check_other_kind(group: str, kind: str, source: str) -> None:
    """The groups without a dot gain no kinds; the others may, so only a near miss is refused."""
    if group in _SIMULATED_GROUPS and kind not in _THEIR_OTHER_KINDS and not kind.startswith("API"):
        suggestion = did_you_mean(kind, [*KINDS, *_THEIR_OTHER_KINDS])
        if suggestion or "." not in group:
            raise InputError(f"{source}: there is no kind {kind!r}{suggestion}")


def upgrade(fields: dict[str, Any], known: type[Manifest]) -> None:
    """Rewrite an object of a retired version in today's."""
    if fields["apiVersion"] in old_autoscalers.VERSIONS:
        old_autoscalers.upgrade_autoscaler(fields)
    if fields["apiVersion"] == device_versions.FIRST_BETA:
        device_versions.upgrade_first_beta(fields)
    fields["apiVersion"] = known.versions[0]
    spec = fields.get("spec")
    if known.__name__ == "PodDisruptionBudget" and isinstance(spec, dict):
        selector = spec.get("selector")
        if isinstance(selector, dict) and not any(selector.values()):
            del spec["selector"]  # it matched no pod then, and would match every pod now
