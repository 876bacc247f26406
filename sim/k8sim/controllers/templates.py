"""Naming and adding to pod templates."""

from itertools import count
from typing import Any

from msgspec.structs import replace

from k8sim_events.objects.meta import KubeObject, Labels
from k8sim_events.objects.pod import PodTemplate
from k8sim_events.objects.shape import digest
from k8sim_events.objects.workloads import Workload
from k8sim_events.state import State

_NO_VOWELS = str.maketrans("0123456789", "456789bcdf")


def unused_name(state: State, kind: type[KubeObject], owner: Workload) -> tuple[str, str]:
    """A name for the `kind` that holds the owner's template, and the hash that it ends in.

    The hash is shaped like Kubernetes' but not equal to it: templates are matched by content.
    """
    digests = (digest((owner.spec.template, collisions)) for collisions in count())
    hashes = (str(int(text, 16) % 2**32).translate(_NO_VOWELS) for text in digests)
    names = ((f"{owner.name[:242]}-{suffix}", suffix) for suffix in hashes)
    return next(pair for pair in names if not state.get(kind, owner.namespace, pair[0]))


def labelled(template: PodTemplate, labels: Labels, **spec: Any) -> PodTemplate:
    """A copy with more labels, and with any fields of the spec that are given."""
    metadata = replace(template.metadata, labels=template.metadata.labels | labels)
    return PodTemplate(metadata, replace(template.spec, **spec) if spec else template.spec)
