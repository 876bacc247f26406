"""Which gang a pod is in and what the gang needs, by the conventions of Coscheduling."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from k8sim.plugins import PodInfo, Scheduler
from k8sim_events.errors import InputError
from k8sim_events.facts import Event
from k8sim_events.facts.objects import ObjectCreated
from k8sim_events.objects.pod_group import PodGroup, PodGroupSpec
from k8sim_events.state import LivePod, State

GROUP = "scheduling.x-k8s.io/pod-group"
"""The label that names a pod's PodGroup."""
NAME = "pod-group.scheduling.sigs.k8s.io/name"
MIN_AVAILABLE = "pod-group.scheduling.sigs.k8s.io/min-available"
"""The older pair of labels, which needs no PodGroup."""
_FORMER_GROUP = "pod-group.scheduling.sigs.k8s.io"


class Lack(NamedTuple):
    """What a gang found no room for."""

    pods: int
    requests: tuple[tuple[str, int], ...]
    """Of each of them, at least."""
    reach: int | None
    """The priority below which it may preempt."""


@dataclass(eq=False)
class Gang:
    namespace: str
    name: str
    born: int
    members: dict[str, LivePod] = field(default_factory=dict)
    """By ref, those that have neither finished nor begun to go."""
    placed: set[str] = field(default_factory=set)
    """The members that are bound, or allowed to be."""
    waiting: dict[str, PodInfo] = field(default_factory=dict)
    """The members that hold room, until enough do."""
    failed: set[str] = field(default_factory=set)
    """The members that found no node in this round."""
    gathering: bool = False
    """Whether a round is on, in which each member is tried."""
    revived_by: int | None = None
    minds_other_pods: bool = False
    """Whether it can be helped by a pod that comes, as well as by one that goes."""
    setback: str = ""
    """Why the last round was given up. No other begins until the cluster changes."""
    lack: Lack | None = None


def group_name(pod: LivePod) -> str:
    labels = pod.labels
    return labels.get(GROUP) or labels.get(_FORMER_GROUP) or labels.get(NAME, "")


def needs_of(pod: LivePod, state: State) -> PodGroupSpec | None:
    """None if the pod names a PodGroup that does not exist."""
    if group := state.get(PodGroup, pod.namespace, group_name(pod)):
        return group.spec
    stated = pod.labels.get(MIN_AVAILABLE)
    if stated is None:
        return None
    if not stated.isdecimal():
        raise InputError(f"its label {MIN_AVAILABLE} is {stated!r}; give a number of pods")
    return PodGroupSpec(int(stated))


def mention_idle_groups(scheduler: Scheduler) -> None:
    """Tell the user if a PodGroup turns up that no profile heeds."""
    if any("Coscheduling" in profile.plugins for profile in scheduler.profiles.values()):
        return
    message = (
        "PodGroups have no effect, and their pods are scheduled one by one: "
        "enable Coscheduling in the scheduler's configuration."
    )

    def mention(event: Event, _: Any) -> None:
        scheduler.sim.after(0, scheduler.sim.notice, message, event.seq)

    scheduler.sim.on(ObjectCreated, mention, kind="PodGroup")
