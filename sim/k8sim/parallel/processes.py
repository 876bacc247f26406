"""Workers that are processes on this machine."""

import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from multiprocessing import resource_tracker
from typing import Any

from k8sim.parallel.tasks import Crash, R, T, Workers, as_finished, attempt

_ONE_THREAD = dict.fromkeys(("POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS"), "1")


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

        @_interrupts_held()
        def submit(item: T) -> Future[R | Crash]:
            try:
                future: Future[R | Crash] = self.pool().submit(attempt, function, item)
            except BrokenProcessPool:  # it broke just now
                future = self.pool().submit(attempt, function, item)
            return future

        # One death fails every task under way. Each is tried again alone, to find the culprit.
        suspects = []
        for item, future in as_finished(submit, iter(items), 3 * self._count):
            try:
                yield item, future.result()
            except BrokenProcessPool:
                suspects.append(item)
        for item in suspects:
            try:
                yield item, submit(item).result()
            except BrokenProcessPool:
                yield item, Crash("its worker died, twice; it may have run out of memory")


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Workers that start in the block inherit this, so Ctrl-C spares them while they load."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # it would let interrupts through again when it starts
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _leave_interrupts_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


@contextmanager
def local(count: int) -> Iterator[Workers]:
    processes = _Processes(count)
    try:
        yield processes
    except BaseException:
        processes.pool().shutdown(kill_workers=True)
        raise
