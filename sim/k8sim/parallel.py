"""Many independent tasks, on this machine's cores or on a Dask cluster.

A task is a function of this package and one argument. Both are pickled, so nothing is shared.
"""

import signal
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from k8sim.edition import edition
from k8sim.garbage import rare_collections
from k8sim_events import __version__
from k8sim_events.errors import InputError

T = TypeVar("T")
R = TypeVar("R")

MOST_WORKERS = 1024
_ONE_THREAD = dict.fromkeys(("POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS"), "1")
_CONNECT_SECONDS = 10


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
            yield item, _attempt(function, item)


def workers(count: int | None = None, dask: str | None = None) -> AbstractContextManager[Workers]:
    """`count` local processes, by default one for each core; or the Dask cluster at an address."""
    if dask is not None:
        if count is not None:
            raise InputError("a Dask cluster has its own workers; give `dask` or `workers`")
        return _dask(dask)
    if count is not None and not 1 <= count <= MOST_WORKERS:
        raise InputError(f"workers is {count}; give a number from 1 to {MOST_WORKERS:,}")
    return nullcontext(Workers()) if count == 1 else _local(count)


def _attempt(function: Callable[[T], R], item: T, wanted: str = "") -> R | Crash:
    if wanted and wanted != edition():
        raise InputError(f"a worker has k8sim {edition()}; install {wanted} on every worker")
    try:
        with rare_collections():
            return function(item)
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:  # a panic in polars is not an Exception
        return Crash(f"{type(error).__name__}: {error}", traceback.format_exc())


def _as_finished(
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


class _Processes(Workers):
    """loky starts fresh interpreters that never import the caller's script, and keeps them warm."""

    def __init__(self, count: int) -> None:
        self._count = count

    def pool(self) -> Any:
        """A new one, if a worker of the last has died."""
        from loky import get_reusable_executor

        return get_reusable_executor(
            self._count, timeout=60, env=_ONE_THREAD, initializer=_leave_interrupts_to_the_parent
        )

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[tuple[T, R | Crash]]:
        from loky import BrokenProcessPool

        def submit(item: T) -> Future[R | Crash]:
            try:
                future: Future[R | Crash] = self.pool().submit(_attempt, function, item)
            except BrokenProcessPool:  # it broke just now
                future = self.pool().submit(_attempt, function, item)
            return future

        # One death fails every task under way. Each is tried again alone, to find the culprit.
        suspects = []
        for item, future in _as_finished(submit, iter(items), 3 * self._count):
            try:
                yield item, future.result()
            except BrokenProcessPool:
                suspects.append(item)
        for item in suspects:
            try:
                yield item, submit(item).result()
            except BrokenProcessPool:
                yield item, Crash("its worker died, twice; it may have run out of memory")


def _leave_interrupts_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


@contextmanager
def _local(count: int | None) -> Iterator[Workers]:
    from loky import cpu_count

    processes = _Processes(count or cpu_count())
    try:
        yield processes
    except BaseException:
        processes.pool().shutdown(kill_workers=True)
        raise


class _Cluster(Workers):
    """Dask itself gives a lost worker's tasks to the others."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._executor: Executor = client.get_executor(pure=False)

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[tuple[T, R | Crash]]:
        from distributed import KilledWorker

        def submit(item: T) -> Future[R | Crash]:
            return self._executor.submit(_attempt, function, item, edition())

        # Room to spare, for the workers that an adaptive cluster adds once it sees a queue.
        room = max(256, 4 * sum(self._client.nthreads().values()))
        try:
            for item, future in _as_finished(submit, iter(items), room):
                try:
                    yield item, future.result()
                except KilledWorker:
                    yield item, Crash("each worker that tried it died; it may need more memory")
        except InputError:
            raise
        except Exception as error:  # tasks never raise anything else, so the cluster is at fault
            raise InputError(
                f"the Dask cluster failed ({type(error).__name__}: {error}); its scheduler and "
                f"workers must be up, with k8sim {__version__} installed"
            ) from None


@contextmanager
def _dask(address: str) -> Iterator[Workers]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "Dask needs the `dask` extra; in k8sim's folder, run: pip install '.[dask]'"
        ) from None
    if "@" in address or not address:
        raise InputError("write the Dask scheduler's address as tcp://host:8786")
    try:
        client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address} ({error}); start one with `dask scheduler`"
        ) from None
    with client:
        if not client.nthreads():
            print(f"k8sim: waiting for a worker to join {address}", file=sys.stderr)
        yield _Cluster(client)
