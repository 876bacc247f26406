"""What all kinds of workers have in common."""

import traceback
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from k8sim.edition import edition
from k8sim.garbage import rare_collections
from k8sim_events.errors import InputError

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Crash:
    """What stands for the result of a task that raised, or that took its worker down."""

    message: str
    trace: str = ""


class Workers:
    """This process, as the only worker."""

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[tuple[T, R | Crash]]:
        """Each item with its outcome, as they finish. A task's InputError is raised at once."""
        for item in items:
            yield item, attempt(function, item)

    def results(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """For work that is worth nothing unless it is whole: the first crash is raised."""
        for item, outcome in self.map(function, items):
            if isinstance(outcome, Crash):
                raise RuntimeError(
                    f"the trial {item!r:.200} crashed: {outcome.trace or outcome.message}"
                )
            yield outcome


def attempt(function: Callable[[T], R], item: T, wanted: str = "") -> R | Crash:
    if wanted and wanted != edition():
        raise InputError(f"a worker has k8sim {edition()}; install {wanted} on every worker")
    try:
        with rare_collections():
            return function(item)
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:  # a panic in polars is not an Exception
        return Crash(f"{type(error).__name__}: {error}", traceback.format_exc())


def as_finished(
    submit: Callable[[T], Future[R]], items: Iterator[T], room: int
) -> Iterator[tuple[T, Future[R]]]:
    """Keeps at most `room` tasks under way, so that a million items cost no more than ten."""
    running: dict[Future[R], T] = {}
    while True:
        running |= {submit(item): item for item in islice(items, room - len(running))}
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), future
