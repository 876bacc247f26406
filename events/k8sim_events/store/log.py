"""One run's events, wherever they are kept."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Generator, Sequence, Set
from datetime import datetime
from typing import TYPE_CHECKING

import msgspec

from k8sim_events.facts import Event, fold
from k8sim_events.state import State
from k8sim_events.store.rows import EVENT_COLUMNS

if TYPE_CHECKING:
    import polars as pl

COLUMNS = tuple(EVENT_COLUMNS)


class RunInfo(msgspec.Struct):
    id: int
    name: str
    seed: int
    start: datetime
    """The calendar time of 0s."""
    end_us: int
    """How far the log reaches: the scenario's end, or the last event of an unfinished run."""
    finished: bool
    product_version: str


class Log(ABC):
    info: RunInfo

    @abstractmethod
    def inputs(self) -> bytes:
        """What the run was made from, as JSON."""

    @abstractmethod
    def events(
        self,
        *,
        after_seq: int = 0,
        until: int | None = None,
        types: Collection[str] | None = None,
        subject: str | Set[str] | None = None,
        mentioning: Collection[str] = (),
    ) -> Generator[Event, None, None]:
        """In order, up to and including the time `until`.

        `mentioning` only saves time: events whose own fields hold none of it may be left out.
        """

    @abstractmethod
    def event(self, seq: int) -> Event: ...

    @abstractmethod
    def frame(
        self,
        columns: Sequence[str] = COLUMNS,
        types: Collection[str] | None = None,
        piece: range | None = None,
    ) -> "pl.DataFrame":
        """Some of `COLUMNS`, as Int64 and String, in order. An event with no node has a null."""

    @abstractmethod
    def pieces(self) -> Sequence[range]:
        """The numbers of all events, in runs that `frame` can read with little memory."""

    @abstractmethod
    def shapes(self) -> "pl.DataFrame":
        """Pod specs: `id`, `priority`, `cpu_millis`, `memory_bytes`, and `requests` as JSON."""

    def state_at(self, time: int | None = None) -> State:
        """The cluster once all that happened at `time` has happened; by default, at the end."""
        time = self.info.end_us if time is None else time
        state, seq = self.head_start(time)
        for event in self.events(after_seq=seq, until=time):
            fold(state, event)
        state.now = time
        return state

    def head_start(self, time: int) -> tuple[State, int]:
        """A state from no later than `time`, and the `seq` of the last event in it."""
        return State(self.info.start), 0
