"""Naming and adding to pod templates."""

from typing import Any

from msgspec.structs import replace

from k8sim_events.objects.meta import Labels
from k8sim_events.objects.pod import PodTemplate
from k8sim_events.objects.shape import digest

_NO_VOWELS = str.maketrans("0123456789", "456789bcdf")


def template_hash(template: PodTemplate, collisions: int = 0) -> str:
    """Shaped like Kubernetes' hash, but not equal to it: templates are matched by content."""
    return str(int(digest((template, collisions)), 16) % 2**32).translate(_NO_VOWELS)


def labelled(template: PodTemplate, labels: Labels, **spec: Any) -> PodTemplate:
    """A copy with more labels, and with any fields of the spec that are given."""
    metadata = replace(template.metadata, labels=template.metadata.labels | labels)
    return PodTemplate(metadata, replace(template.spec, **spec) if spec else template.spec)
