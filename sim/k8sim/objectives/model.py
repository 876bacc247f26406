"""An objective as a scenario states it, and the verdict on it."""

import re
from collections.abc import Iterator, Sequence
from typing import Annotated

import msgspec

from k8sim.part import Duration, Part
from k8sim_events.durations import parse_duration
from k8sim_events.errors import InputError
from k8sim_events.views.text import Line, Lined, one_line
from k8sim_events.wording import percent

ALL = "all"
_OF_WORKLOADS = ("availability", "longest-outage", "fewest-serving")
_DEADLINES = ("drain", "rollout", "step")
_MEASURES = (*_OF_WORKLOADS, *_DEADLINES, "pending")

Pods = Annotated[int, msgspec.Meta(ge=1, lt=2**31)]


class Objective(Part, kw_only=True):
    """One measure and its limit, such as `{availability: 99.9%, workloads: [web]}`."""

    availability: float | str | None = None
    """At least this share of the time: 0.999 or `99.9%`."""
    longest_outage: Duration | None = None
    fewest_serving: Pods | None = None
    workloads: tuple[str, ...] = ()
    """Whom those three are about: `web`, `deployment/web`, `shop/web`. By default, all."""
    minimum: Pods | None = None
    """A workload is down while fewer pods than this serve. By default, 1."""

    drain: str | None = None
    """A node's name, or `all`."""
    rollout: str | None = None
    """A workload's name, or `all`."""
    step: str | int | None = None
    """A step's name or number, or `all`."""
    by: Duration | None = None
    """Those three must be done by this time of the run. By default, by its end."""
    within: Duration | None = None
    """Or this long after they began."""

    pending: Annotated[int, msgspec.Meta(ge=0)] | None = None
    """At most this many pods are Pending at the end."""

    @property
    def measure(self) -> str:
        """The key that says what is measured."""
        stated = [key for key in _MEASURES if getattr(self, key.replace("-", "_")) is not None]
        if len(stated) != 1:
            raise InputError(f"an objective states exactly one of {', '.join(_MEASURES)}")
        return stated[0]

    @property
    def share(self) -> float:
        """`availability` as a number."""
        written = re.fullmatch(r"(\d+\.?\d*) ?(%?)", str(self.availability))
        share = float(written[1] + ("e-2" if written[2] else "")) if written else -1
        if not 0 <= share <= 1:
            raise InputError(f"{self.availability!r} is not a share; write it as 99.9% or 0.999")
        return share

    def check(self) -> None:
        """Raise InputError for whatever can be found wrong before the run."""
        qualifiers = {
            "workloads": _OF_WORKLOADS,
            "minimum": _OF_WORKLOADS[:2],
            "by": _DEADLINES,
            "within": _DEADLINES,
        }
        measure = self.measure
        for key, measures in qualifiers.items():
            if getattr(self, key) not in (None, ()) and measure not in measures:
                raise InputError(f"`{key}` goes with {', '.join(measures)}, not with {measure}")
        if self.by is not None and self.within is not None:
            raise InputError("give either `by` or `within`")
        for duration in (self.longest_outage, self.by, self.within):
            parse_duration(0 if duration is None else duration)
        if self.availability is not None:
            _ = self.share

    def __str__(self) -> str:
        who = ", ".join(self.workloads) or "every workload"
        if (self.minimum or 1) > 1:
            who += f" (minimum {self.minimum})"
        match self.measure:
            case "availability":
                return f"{who} is available {percent(self.share, 6, trim=True)} of the time"
            case "longest-outage":
                return f"{who} is never down for longer than {self.longest_outage}"
            case "fewest-serving":
                return f"{who} always has {self.fewest_serving} serving"
            case "pending":
                pods = f"at most {self.pending}" if self.pending else "no"
                return f"{pods} {'pods are' if self.pending != 1 else 'pod is'} Pending at the end"
            case measure:
                name = getattr(self, measure)
                what = f"every {measure}" if name == ALL else f"{measure} {name}"
                if self.within is not None:
                    return f"{what} is done within {self.within}"
                return f"{what} is done by {'the end' if self.by is None else self.by}"


class Verdict(Lined, msgspec.Struct, kw_only=True):
    """Where an objective covers several things, this speaks of the worst of them."""

    objective: str = ""
    measure: str = ""
    met: bool
    value: float | None
    """A share, seconds or pods, as `measure` has it. None for what was never done."""
    measured: str
    """The same in words."""
    subject: str = ""
    """The ref of the worst."""
    failing: list[str] = []
    """The refs of all that fell short."""
    cause: str = ""
    """Why it was not met."""
    cause_seq: int | None = None
    """The number of the event behind `cause`, if there is one."""

    def lines(self) -> Iterator[Line]:
        yield (
            ("good" if self.met else "bad"),
            one_line(f"{'met' if self.met else 'FAILED':<6}  {self.objective}"),
        )
        others = f"; {len(self.failing) - 1:,} more fell short" if len(self.failing) > 1 else ""
        for detail in (self.measured + others, self.cause and f"cause: {self.cause}"):
            if detail:
                yield "plain", one_line(f"{'':<8}{detail}")


def verdict_lines(verdicts: Sequence[Verdict]) -> Iterator[Line]:
    """The verdicts as they follow a run's summary."""
    if verdicts:
        yield "plain", ""
        yield "heading", f"Objectives: {sum(v.met for v in verdicts)} of {len(verdicts)} met"
        for verdict in verdicts:
            yield from ((tone, f"  {text}") for tone, text in verdict.lines())
