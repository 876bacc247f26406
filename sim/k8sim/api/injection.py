"""Stands in for webhooks that add containers, as far as a dump's pods show what they do."""

from msgspec.structs import replace

from k8sim_events.objects.container import Container
from k8sim_events.objects.pod import PodSpec


class Injection:
    """The containers that a workload's pod has beyond its template's."""

    def __init__(self, template: PodSpec, pod: PodSpec) -> None:
        self._containers = _beyond(template, pod.containers)
        self._init_containers = _beyond(template, pod.init_containers)

    def into(self, spec: PodSpec) -> PodSpec:
        """Injected init containers come first, as a mesh's must."""
        return replace(
            spec,
            containers=spec.containers + _beyond(spec, self._containers),
            init_containers=_beyond(spec, self._init_containers) + spec.init_containers,
        )


def _beyond(spec: PodSpec, containers: tuple[Container, ...]) -> tuple[Container, ...]:
    """Without their mounts, since the volumes that came with them hold nothing that matters."""
    names = {each.name for each in (*spec.containers, *spec.init_containers)}
    return tuple(replace(each, volume_mounts=None) for each in containers if each.name not in names)
