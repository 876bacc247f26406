"""Options that several commands share."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from k8sim_events.durations import format_duration

if TYPE_CHECKING:
    from k8sim_events.store import Log

    _Location = str
else:
    _Location = str | Path  # it is read as text, which keeps a URL whole, and completed as a file

DEFAULT_STORE = "k8sim.db"

StoreOption = Annotated[_Location, Parameter(help="A path, or an SQLAlchemy URL.")]
RunOption = Annotated[int | None, Parameter(help="Which run of the store; by default the latest.")]
AtOption = Annotated[
    str | None,
    Parameter(
        help="A simulated time, such as 45s or 1h30m; by default the end.",
        allow_leading_hyphen=True,  # a warm-up's times are negative
    ),
]
SeedOption = Annotated[int, Parameter(help="The same inputs and seed give the same log.")]


def open_log(store: str, run: int | None) -> "Log":
    from k8sim_events.store.sql import Store

    log = Store(store).log(run)
    if not log.info.finished:
        end = format_duration(log.info.end_us)
        print(f"k8sim: run {log.info.id} is unfinished; its log ends at {end}", file=sys.stderr)
    return log
