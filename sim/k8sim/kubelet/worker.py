"""What a kubelet remembers of its node and its pods, and the timers that drive the pods."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

from k8sim.engine import Simulation
from k8sim.kubelet.plan import Plan
from k8sim_events.durations import LONGEST
from k8sim_events.facts.pods import PodReady, PodUnready
from k8sim_events.facts.probes import PodReadyUnanswering, ProbeKind
from k8sim_events.objects.quantity import Amounts
from k8sim_events.state import LivePod

Step: TypeAlias = Callable[["Worker", int], object]
"""The next thing to do for a pod, given the cause."""
Entry: TypeAlias = tuple[Step, "Worker", int, int]
"""A step, its worker, the worker's epoch when the step was set, and the cause."""


@dataclass(slots=True, eq=False)
class Host:
    """One node's kubelet. There is one, not working, for a missing node that a pod names."""

    name: str
    working: bool = False
    """Whether it can start, stop and report pods."""
    workers: dict[str, "Worker"] = field(default_factory=dict)
    held: list[Entry] = field(default_factory=list)
    """Steps that fell due while it was not working, or that wait for the control plane."""
    bypassed: bool = False
    """Whether a pod has come to it past the scheduler, which may then have overfilled it."""
    metered: bool = False
    """Whether a pod on it has ever used other than what it requests."""
    bursting: bool = False
    """Whether a pod on it has ever wanted more CPU than it requests."""
    pressure: dict[str, int | None] = field(default_factory=dict)
    """The conditions that are True, with the time at which each lapses, if that is known."""
    images: set[str] = field(default_factory=set)
    pulling: dict[str, int] = field(default_factory=dict)
    """When each pull in progress ends."""


@dataclass(slots=True)
class Streak:
    """A probe's failures in a row."""

    verdict_at: int
    broken_at: int = LONGEST
    """The next try, while the application would pass it."""


@dataclass(slots=True, eq=False)
class Application:
    """What runs in a main container, for one life of that. By default it is up and Ready."""

    answers_at: int = -LONGEST
    prompt_at: int = -LONGEST
    """When the kubelet tries the readiness probe out of turn, since the container has started."""
    listening: bool = True
    started: bool = True
    """Whether it is past any startup probe."""
    awaits_ready: bool = False
    """Whether its `run-for` has yet to begin."""
    hangs: set[int | None] = field(default_factory=set)
    """The faults that hold it up; None for a hang of its own."""
    interrupted: Step | None = None
    """What it would have done by now, had it not hung."""
    streaks: dict[ProbeKind, Streak] = field(default_factory=dict)
    killed: bool = False
    reviews: int = 0

    @property
    def answers(self) -> bool:
        return self.listening and not self.hangs


@dataclass(slots=True, eq=False)
class Worker:
    """One unfinished pod on its node. Its `running` and `ready` are true inside the node."""

    pod: LivePod
    host: Host
    plan: Plan
    preassigned: bool
    restored: bool
    """Whether it came from a dump, with a past."""
    taken_at: int | None
    """When its kubelet first saw it. None is some time before the run."""
    epoch: int = 0
    admitted: bool = False
    running: bool = False
    ready: bool = False
    broken: bool = False
    """It was unwell in the dump, for a reason that we cannot know to have passed."""
    rebooted: bool = False
    started_at: int = 0
    crashes: int = 0
    """Since its back-off was last reset."""
    stops_at: int | None = None
    imposed: Amounts | None = None
    """Usage set from outside, until the container exits."""
    demanded: Amounts | None = None
    """Like `imposed`, which overrides it, for its share of a load."""
    cpu_wanted: int | None = None
    """Within its limit. None is what it requests."""
    cpu_granted: int | None = None
    """What it gets, while its neighbours leave it less than it wants."""
    application: Application | None = None
    """None on the ordinary course, in which it answers and its probes pass."""

    def halt(self) -> None:
        """Its containers are down, and none of its timers will ring."""
        self.epoch += 1
        self.running = self.ready = False
        self.imposed = self.demanded = self.stops_at = self.application = None
        self.cpu_wanted = self.cpu_granted = None


class Agenda:
    """The timers of all pods. Those due at one instant share one timer of the simulation's."""

    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self._due: dict[int, list[Entry]] = {}

    def after(self, delay: int, step: Step, worker: Worker, cause: int) -> None:
        due = self._sim.now + delay
        batch = self._due.get(due)
        if batch is None:
            batch = self._due[due] = []
            self._sim.after_anyway(delay, self._ring, due)
        batch.append((step, worker, worker.epoch, cause))

    def then(self, delay: int, step: Step, worker: Worker, cause: int) -> None:
        """The next part of a start or a stop, which takes no time while the cluster settles."""
        if delay and not self._sim.settling:
            self.after(delay, step, worker, cause)
        else:
            step(worker, cause)

    def hold(self, step: Step, worker: Worker, cause: int) -> None:
        """Keep a step until its host is next resumed."""
        worker.host.held.append((step, worker, worker.epoch, cause))

    def resume(self, host: Host, cause: int) -> None:
        """Take the steps that were held, now that the host works."""
        held, host.held = host.held, []
        self._take([(step, worker, epoch, cause) for step, worker, epoch, _ in held])

    def _ring(self, due: int) -> None:
        self._take(self._due.pop(due))

    def _take(self, entries: list[Entry]) -> None:
        for entry in entries:
            step, worker, epoch, cause = entry
            if worker.epoch != epoch:
                continue
            if worker.host.working:
                step(worker, cause)
            else:
                worker.host.held.append(entry)


def report_ready(sim: Simulation, worker: Worker, cause: int) -> int:
    """Its probes pass, which is not to say that it serves. Log whatever of that is news."""
    worker.ready = True
    pod, application = worker.pod, worker.application
    silent = application is not None and not application.answers
    # With no control plane, endpoints stay as they were.
    found = not sim.control_plane.down or pod.ready or pod.static
    if found and not pod.serving and not (silent and pod.ready):
        cause = sim.emit(pod.ref, PodReady(), cause)
        if silent:
            sim.emit(pod.ref, PodReadyUnanswering(), cause)
    return cause


def report_unready(sim: Simulation, worker: Worker, cause: int, reason: str) -> None:
    worker.ready = False
    if worker.pod.ready and not sim.control_plane.down:
        sim.emit(worker.pod.ref, PodUnready(reason), cause)
