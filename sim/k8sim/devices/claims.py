"""A pod's claims: finding them, and making those that come from templates."""

from collections.abc import Iterator

from k8sim_events.objects.devices import ResourceClaim, ResourceClaimTemplate
from k8sim_events.objects.meta import ObjectMeta, OwnerReference
from k8sim_events.objects.pod import PodResourceClaim
from k8sim_events.state import LivePod, State

POD_CLAIM_NAME = "resource.kubernetes.io/pod-claim-name"
_LONGEST_PREFIX = 57


def claim_names(pod: LivePod) -> list[str]:
    """Empty for one that is yet to be made."""
    return [
        entry.resource_claim_name or pod.made_claims.get(entry.name, "")
        for entry in pod.spec.resource_claims
    ]


def existing_claims(pod: LivePod, state: State) -> list[ResourceClaim]:
    found = state.in_namespace(ResourceClaim, pod.namespace)
    return [found[name] for name in dict.fromkeys(claim_names(pod)) if name in found]


def why_held(pod: LivePod, state: State) -> str:
    """What keeps a pod out of the scheduler's queue. Mirrors foreachPodResourceClaim."""
    for name in claim_names(pod):
        if not name:
            return f'pod "{pod.namespace}/{pod.name}": ResourceClaim not created yet'
        claim = state.get(ResourceClaim, pod.namespace, name)
        if claim is None:
            return f'could not find ResourceClaim "{pod.namespace}/{name}"'
        if claim.metadata.deletion_timestamp:
            return f'resourceclaim "{name}" is being deleted'
    return ""


def unmade(pod: LivePod, state: State) -> Iterator[PodResourceClaim]:
    """The pod's entries that name a template and have no claim."""
    for entry, name in zip(pod.spec.resource_claims, claim_names(pod), strict=True):
        if entry.resource_claim_template_name and not state.get(ResourceClaim, pod.namespace, name):
            yield entry


def from_template(pod: LivePod, entry: PodResourceClaim, state: State) -> ResourceClaim | None:
    """None if the template does not exist. Mirrors handleClaim."""
    template = state.get(ResourceClaimTemplate, pod.namespace, entry.resource_claim_template_name)
    if template is None:
        return None
    prefix = f"{pod.name}-{entry.name}-"
    if len(prefix) > _LONGEST_PREFIX:
        pod_part, own_part = (
            name[: len(name) * _LONGEST_PREFIX // len(prefix)] for name in (pod.name, entry.name)
        )
        prefix = f"{pod_part}-{own_part}"
    given = template.spec.metadata
    metadata = ObjectMeta(
        namespace=pod.namespace,
        generate_name=prefix,
        labels=given.labels,
        annotations=given.annotations | {POD_CLAIM_NAME: entry.name},
        owner_references=(OwnerReference("Pod", pod.name, "v1", pod.uid, True, True),),
    )
    return ResourceClaim(metadata=metadata, spec=template.spec.spec)
