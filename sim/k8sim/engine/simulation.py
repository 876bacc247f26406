"""The clock and the one way to change the cluster.

Things due at the same instant happen in the order in which they were scheduled. Timers and
processes belong to the control plane, and so wait out its outages, unless they say otherwise.
"""

from collections.abc import Callable, Generator
from datetime import datetime
from functools import partial
from random import Random
from typing import Any, NamedTuple, TypeAlias, TypeVar

import simpy

from k8sim.engine.control_plane import ControlPlane
from k8sim.engine.settings import Settings
from k8sim_events.facts import Event, fold
from k8sim_events.facts.control_plane import ControlPlaneFailed, ControlPlaneRecovered
from k8sim_events.facts.run import RUN, NoticeRaised
from k8sim_events.state import State
from k8sim_events.state.cluster import DEFAULT_START

E = TypeVar("E", bound=Event)
Process: TypeAlias = Generator[simpy.Event, Any, None]
Subscriber: TypeAlias = Callable[[E, Any], object]
_MOST_IDLE_TURNS = 2_000_000
"""Of the event loop, with neither an event nor a tick of the clock: only a bug makes more."""


class Timer(simpy.Timeout):
    """A call that waits for its time."""

    cancelled = False

    def cancel(self) -> None:
        self.cancelled = True
        if self.callbacks:
            self.callbacks.clear()


class _Subscription(NamedTuple):
    types: tuple[type[Event], ...]
    call: Subscriber[Any]
    kind: str | None
    once_there_is: str | None

    def covers(self, event_type: type[Event], kind: str, kinds_met: set[str]) -> bool:
        return (
            self.kind in (None, kind)
            and issubclass(event_type, self.types)
            and (self.once_there_is is None or self.once_there_is in kinds_met)
        )


class Simulation:
    def __init__(
        self,
        append: Callable[[Event], object],
        *,
        seed: int = 0,
        settings: Settings | None = None,
        paced: bool = True,
        start: datetime = DEFAULT_START,
        warm_up: int = 0,
    ) -> None:
        """The clock begins `warm_up` before 0s."""
        self.env = simpy.Environment(-warm_up)
        self.state = State(start)
        self.seed = seed
        self.settings = settings or Settings()
        self.paced = paced
        """Whether the control plane's clients keep to their rate limits."""
        self.now = self.state.now = -warm_up
        self.seq = 0
        self.now_and_then: list[Callable[[], object]] = []
        """Called every few thousand events, just after one was folded and appended."""
        self._append = append
        self._subscriptions: list[_Subscription] = []
        self._subscribers: dict[tuple[type[Event], str], list[Subscriber[Any]]] = {}
        self._kinds_met: set[str] = set()
        self._streams: dict[str, Random] = {}
        self._noticed: set[str] = set()
        self.control_plane = ControlPlane(self.env)
        self.on((ControlPlaneFailed, ControlPlaneRecovered), self.control_plane.follow)

    @property
    def settling(self) -> bool:
        """While the starting cluster is built, whatever would take time takes none."""
        return not self.state.settled

    @property
    def head_start(self) -> int:
        """The starting cluster's work counts from 0s, so it lasts longer by a warm-up."""
        return -self.now if self.settling else 0

    def emit(self, subject: str, event: Event, cause: int | None) -> int:
        """Fold `event` into the state, append it, tell the subscribers; return its `seq`."""
        self.seq = event.seq = self.seq + 1
        event.time = self.now
        event.subject = subject
        event.cause = cause
        record = fold(self.state, event)
        self._append(event)
        if not self.seq & 0xFFF:
            for chore in self.now_and_then:
                chore()
        topic = type(event), subject.partition("/")[0]
        subscribers = self._subscribers.get(topic)
        if subscribers is None:
            subscribers = self._subscribers[topic] = self._subscribed_to(*topic)
        for call in subscribers:
            call(event, record)
        return event.seq

    def on(
        self,
        types: type[E] | tuple[type[E], ...],
        call: Subscriber[E],
        kind: str | None = None,
        *,
        once_there_is: str | None = None,
    ) -> None:
        """Have `call(event, record)` follow each event of these types, about `kind` if given.

        A subscriber takes note, queues work or sets a timer. It never emits, so every
        subscriber sees the state just as its event left it. It costs nothing until the first
        object of the kind `once_there_is`, if that is given.
        """
        listed = types if isinstance(types, tuple) else (types,)
        subscription = _Subscription(listed, call, kind, once_there_is)
        self._subscriptions.append(subscription)
        for topic, calls in self._subscribers.items():
            if subscription.covers(*topic, self._kinds_met):
                self._subscribers[topic] = [*calls, call]  # the old list may be in use

    def off(self, call: Subscriber[Any]) -> None:
        """Take back an `on`."""
        self._subscriptions = [each for each in self._subscriptions if each.call != call]
        for topic, calls in self._subscribers.items():
            self._subscribers[topic] = [each for each in calls if each != call]

    def after(self, delay: int, call: Callable[..., Any], *args: object) -> Timer:
        """A call that falls due while the control plane is down is made when it is back."""
        timer = Timer(self.env, delay)
        timer.callbacks.append(partial(self._ring, call, args))
        return timer

    def after_anyway(self, delay: int, call: Callable[..., Any], *args: object) -> None:
        """Like `after`, for what happens on the machines, with or without a control plane."""
        self.env.timeout(delay).callbacks.append(lambda _: call(*args))

    def process(self, steps: Process) -> simpy.Process:
        """Start a process of the control plane's, or of one of its clients."""
        return self.env.process(self.control_plane.gated(steps))

    def at(self, time: int, call: Callable[..., Any], *args: object) -> Timer:
        """A time that has passed means now."""
        return self.after(max(0, time - self.now), call, *args)

    def stream(self, name: str) -> Random:
        """A source of chance of its own, so that draws elsewhere never shift it."""
        if name not in self._streams:
            self._streams[name] = self.fresh_stream(name)
        return self._streams[name]

    def fresh_stream(self, name: str) -> Random:
        """Like `stream`, from its beginning and not remembered: for names that come and go."""
        return Random(f"{self.seed}/{name}")

    def notice(self, message: str, cause: int | None = None) -> None:
        """Tell the user, once, of something that is not simulated or was assumed."""
        if message not in self._noticed:
            self._noticed.add(message)
            self.emit(RUN, NoticeRaised(message), cause)

    def run_through(self, time: int) -> None:
        """Do all that is due up to and including `time`."""
        env, turns, progress = self.env, 0, None
        while (due := env.peek()) <= time:
            self.now = due  # type: ignore[assignment]  # every delay is an int
            env.step()
            if (turns := turns + 1) == _MOST_IDLE_TURNS:
                if progress == (due, self.seq):
                    raise RuntimeError(f"seed {self.seed}: a part spins after event {self.seq}")
                turns, progress = 0, (due, self.seq)
        if time > self.now:
            env.timeout(time - self.now)
            self.run_through(time)

    def _subscribed_to(self, event_type: type[Event], kind: str) -> list[Subscriber[Any]]:
        if kind not in self._kinds_met:
            self._kinds_met.add(kind)
            self._subscribers.clear()
        met = self._kinds_met
        return [each.call for each in self._subscriptions if each.covers(event_type, kind, met)]

    def _ring(self, call: Callable[..., Any], args: tuple[object, ...], timer: Any) -> None:
        if (back := self.control_plane.back) is not None:
            back.callbacks.append(lambda _: self._ring(call, args, timer))
        elif not timer.cancelled:
            call(*args)
