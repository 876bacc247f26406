"""What a person sees while a run goes on: a progress bar, or a line for each event."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from k8sim.engine import Simulation
from k8sim_events.durations import format_duration
from k8sim_events.facts import Event

_PATIENCE_SECONDS = 1.0


def log_events(sim: Simulation) -> None:
    """Write each event through structlog: as the caller configured it, or else to stderr."""
    import structlog

    log = (
        structlog.get_logger("k8sim")
        if structlog.is_configured()
        else structlog.wrap_logger(
            structlog.PrintLogger(sys.stderr),
            processors=[structlog.processors.LogfmtRenderer(key_order=["at", "event", "subject"])],
        )
    )

    def write(event: Event, _: object) -> None:
        log.info(
            type(event).__name__,
            at=format_duration(event.time),
            subject=event.subject,
            seq=event.seq,
            cause=event.cause,
            story=event.story(),
        )

    sim.on(Event, write)


@contextmanager
def progress_bar(label: str, total: float) -> Iterator[Callable[[float, str], None]]:
    """Yields `advance(done, note)`. The bar shows once the work proves long, if anyone watches."""
    watched = sys.stderr.isatty() or "ipykernel" in sys.modules
    show_from = time.monotonic() + _PATIENCE_SECONDS
    with ExitStack() as stack:
        bar = None

        def advance(done: float, note: str) -> None:
            nonlocal bar
            if bar is None and watched and time.monotonic() > show_from:
                from rich.console import Console
                from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

                text = TextColumn("{task.description}", markup=False)
                columns = (BarColumn(), TimeElapsedColumn(), text)
                bar = Progress(*columns, console=Console(stderr=True), transient=True)
                stack.enter_context(bar).add_task(label, total=total)
            if bar is not None:
                bar.update(bar.task_ids[0], completed=done, description=f"{label}: {note}")

        yield advance
