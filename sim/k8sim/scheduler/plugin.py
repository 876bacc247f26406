"""The plugin interface. The built-in plugins use it too; see docs/scheduler-plugins.md."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from enum import IntEnum
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeAlias

from k8sim.scheduler.arrays import Mask, Rows, Score
from k8sim.scheduler.pods import PodInfo
from k8sim_events.facts import Event
from k8sim_events.objects.selectors import LabelSelector

if TYPE_CHECKING:
    from k8sim.scheduler.filtering import Diagnosis
    from k8sim.scheduler.scheduler import Scheduler

Scorer: TypeAlias = Callable[[PodInfo, Rows], Score]


class Reads(IntEnum):
    """What a filter's verdict on a node follows from, which decides when a retry could pay.

    Of the pod, all but ANYTHING read only its form and the plugin's `variant` of it.
    """

    NODE = 0
    """The Node object; and not the pod's labels or controller."""
    RESIDENTS = 1
    """The node and the pods on it. Another pod there never helps."""
    DOMAINS = 2
    """Any node, and the pods anywhere that `watches` selects."""
    ANYTHING = 3


class Rejection(NamedTuple):
    reason: str
    nodes: Mask
    resolvable: bool | Mask
    """Whether preemption might help."""


class Wait(NamedTuple):
    """From `permit`: hold the node for the pod until it is allowed or rejected."""

    timeout_us: int


class Remedy(NamedTuple):
    """From `post_filter`."""

    message: str = ""
    """What to add to the FailedScheduling message."""
    node: str | None = None
    """The node to nominate. Empty clears a nomination, and None leaves it."""
    victims: tuple[PodInfo, ...] = ()
    final: bool = False
    """Whether later plugins are not to be asked, though no node is nominated."""
    obstacles: Mapping["Plugin", "Filter"] = MappingProxyType({})
    """The filters that stood in the remedy's way, so that a change to them earns a retry."""


class Filter:
    """Says which nodes can take a pod."""

    reason = ""
    """As FailedScheduling words it, after the count of nodes."""
    resolvable = True
    reads = Reads.ANYTHING
    attracts = False
    """Whether another pod on a node can make it pass."""
    minds_taints = True
    """Whether a taint or a cordon on one node can change its verdict on another."""
    calls_back = False
    """Whether its plugin retries the pods that it turns away, so that no event need."""
    only: tuple[str, ...] | None = None
    """The names of the only nodes worth examining."""

    def refusal(self, pod: PodInfo) -> str:
        """Why no node at all will do, if that is so."""
        return ""

    def filter(self, pod: PodInfo, rows: Rows) -> Mask | None:
        """True for each row that passes; None if all do."""
        return None

    def rejections(self, pod: PodInfo, rows: Rows) -> Iterator[Rejection]:
        """`filter` with its reasons, asked only when no node fits."""
        if (passes := self.filter(pod, rows)) is not None:
            reason = self.reason or f"node(s) didn't satisfy plugin(s) [{type(self).__name__}]"
            yield Rejection(reason, ~passes, self.resolvable)

    def watches(self) -> Iterable[LabelSelector]:
        """The pods whose coming and going could change the verdict on other nodes than theirs."""
        return ()

    def likeness(self, pod: PodInfo) -> Hashable:
        """If it reads RESIDENTS: text and numbers, equal for pods that it keeps off the same nodes.

        That must hold for as long as they are parked. None is like no other.
        """
        return None

    def pivots(self) -> Iterable[Rows] | None:
        """If it reads DOMAINS: groups of nodes, or None if it cannot tell.

        While one node of each group stays as it is, a change to a node that holds no watched pod
        lets no other node pass.
        """
        return None

    def barring_label(self, row: int) -> str:
        """If it reads DOMAINS: a label such that all nodes that share this one's value fail."""
        return ""

    def wakes(self, pod: PodInfo, event: Event, record: Any) -> bool:
        """The queueing hint: whether a pod rejected here is retried now, or at the next flush."""
        return True


class Checklist(Filter):
    """A filter of several checks, of which a node reports the first that it fails."""

    def checks(self, pod: PodInfo, rows: Rows) -> Iterator[tuple[Mask, str, bool]]:
        """Who passes, the reason for the rest, and whether preemption might help them."""
        raise NotImplementedError

    def filter(self, pod: PodInfo, rows: Rows) -> Mask | None:
        passed = None
        for passes, _, _ in self.checks(pod, rows):
            passed = passes if passed is None else passed & passes
        return passed

    def rejections(self, pod: PodInfo, rows: Rows) -> Iterator[Rejection]:
        passed: Mask | bool = True
        for passes, reason, resolvable in self.checks(pod, rows):
            yield Rejection(reason, ~passes & passed, resolvable)
            passed = passes & passed


class Plugin(Filter):
    """Override the hooks that you need. Each profile has an instance, known by its class name."""

    Args: ClassVar[Any] = dict[str, Any]
    """The type that the plugin's `args` in `pluginConfig` are checked against and become."""
    wake_on: ClassVar[tuple[type[Event], ...]] = ()
    """Events after which the pods that it turned away are retried, if `wakes` agrees."""
    timeless: ClassVar[bool] = False
    """Whether time alone never changes its mind. Narrower `reads` promise that too."""

    def __init__(self, scheduler: "Scheduler", args: Any) -> None:
        self.scheduler = scheduler
        self.sim = scheduler.sim
        self.cache = scheduler.cache
        self.nodes = scheduler.cache.nodes
        self.args = args
        self.setup()

    def setup(self) -> None:
        """Make columns and subscribe to events. The cluster is still empty."""

    def concerned(self, event: Event, record: Any) -> Iterable[str] | None:
        """If it reads ANYTHING: the refs of the only pods that a `wake_on` event could help."""
        return None

    def queue_sort(self, pod: PodInfo) -> tuple[float, ...]:
        """Lower goes first, then longer in the queue. As many numbers for each pod."""
        raise NotImplementedError

    def pre_enqueue(self, pod: PodInfo) -> bool:
        """Whether the pod may join the queue. Asked again when it changes, and on `wake`."""
        return True

    def ungated_by(self, event: Event, record: Any, gated: Iterable[PodInfo]) -> Iterable[PodInfo]:
        """Which of the pods that it keeps out are asked about again, after one of `wake_on`."""
        return gated

    def variant(self, pod: PodInfo) -> Hashable:
        """What the plugin reads of a pod beyond its form, as numbers and text."""
        return None

    def pre_filter(self, pod: PodInfo) -> Filter | None:
        """The filter for all pods of this form and variant; None if they need none."""
        return self

    def post_filter(self, pod: PodInfo, diagnosis: "Diagnosis") -> Remedy:
        """What could be done for a pod that fits nowhere. It must change nothing itself."""
        return Remedy()

    def failed(self, pod: PodInfo) -> None:
        """An attempt found no node for a pod of this profile, which may now be nominated to one."""

    def pre_score(self, pod: PodInfo) -> Scorer | None:
        """The scorer for all pods of this form and variant; None if they need none."""
        return self.score

    def score(self, pod: PodInfo, rows: Rows) -> Score:
        """From 0 to 100 for each of the feasible nodes found."""
        return 0

    def reserve(self, pod: PodInfo, row: int) -> str | None:
        """The node is chosen. Return a reason to turn the pod away after all."""
        return None

    def unreserve(self, pod: PodInfo, row: int) -> None:
        """The pod will not be bound there. `reserve` may not have been reached."""

    def permit(self, pod: PodInfo, row: int) -> Wait | str | None:
        """Let the pod be bound, make it wait, or return a reason to turn it away."""
        return None

    def pre_bind(self, pod: PodInfo, row: int) -> None:
        """The pod is bound next. This is the place to emit what `reserve` decided."""

    def placed(self, pod: PodInfo, row: int) -> None:
        """A pod of any profile takes its room: for real, or in a trial such as preemption's."""

    def lifted(self, pod: PodInfo, row: int) -> None:
        """The reverse of `placed`."""


def overrides(kind: type, *hooks: str) -> bool:
    return any(getattr(kind, hook) is not getattr(Plugin, hook) for hook in hooks)
