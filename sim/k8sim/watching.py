"""What a person sees while a run goes on: a progress bar, or a line for each event."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from html import escape
from importlib import import_module

from k8sim.engine import Simulation
from k8sim_events.durations import format_duration
from k8sim_events.facts import Event

Advance = Callable[[float, str], None]
_PATIENCE_SECONDS = 1.0
_REDRAW_SECONDS = 0.2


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
def progress_bar(label: str, total: float) -> Iterator[Advance]:
    """Yields `advance(done, note)`. The bar shows once the work proves long, if anyone watches."""
    in_notebook = "ipykernel" in sys.modules
    watched = in_notebook or sys.stderr.isatty()
    due = time.monotonic() + _PATIENCE_SECONDS
    draw: Advance | None = None
    with ExitStack() as stack:

        def advance(done: float, note: str) -> None:
            nonlocal draw, due
            if watched and time.monotonic() > due:
                due = time.monotonic() + _REDRAW_SECONDS
                draw = draw or stack.enter_context(
                    (_in_cell if in_notebook else _in_terminal)(total)
                )
                draw(done, f"{label}: {note}")

        yield advance


@contextmanager
def _in_terminal(total: float) -> Iterator[Advance]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=total)
        yield lambda done, text: bar.update(task, completed=done, description=text)


@contextmanager
def _in_cell(total: float) -> Iterator[Advance]:
    """Plain HTML, which needs no widgets installed."""
    cell = import_module("IPython.display").display({"text/plain": ""}, raw=True, display_id=True)

    def draw(done: float, text: str) -> None:
        bar = f'<progress value="{done}" max="{total}"></progress> {escape(text)}'
        cell.update({"text/html": bar, "text/plain": text}, raw=True)

    try:
        yield draw
    finally:
        cell.update({"text/plain": ""}, raw=True)
