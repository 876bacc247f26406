"""Workers that are throwaway copies of this process, and share its memory until they write."""

import gc
import multiprocessing
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from k8sim.parallel.tasks import Crash, R, T, Workers, attempt
from k8sim_events.errors import InputError


class Copies(Workers):
    """A copy for each task, so each may use up what is here. Only for a process with one thread.

    No pool of the standard library will do: those that fork for each task do so from a thread.
    """

    def __init__(self, count: int) -> None:
        self._count = count

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[tuple[T, R | Crash]]:
        context = multiprocessing.get_context("fork")
        gc.freeze()  # or a collection in a copy would write to, and so duplicate, every page
        waiting = iter(items)
        running: dict[Connection, tuple[BaseProcess, T]] = {}
        try:
            while True:
                for item in islice(waiting, self._count - len(running)):
                    reader, writer = context.Pipe(duplex=False)
                    copy = context.Process(target=_answer, args=(function, item, writer))
                    copy.start()
                    writer.close()
                    running[reader] = copy, item
                if not running:
                    return
                for ready in wait(list(running)):
                    assert isinstance(ready, Connection)
                    process, item = running.pop(ready)
                    yield item, _outcome(ready, process)
        finally:
            for process, _ in running.values():
                process.kill()


def _answer(function: Callable[[T], object], item: T, writer: Connection) -> None:
    try:
        writer.send(attempt(function, item))
    except InputError as error:
        writer.send(error)


def _outcome(reader: Connection, process: BaseProcess) -> R | Crash:
    try:
        with reader:
            outcome: R | Crash = reader.recv()
    except EOFError:
        process.join()
        return Crash(f"its process ended with status {process.exitcode}")
    if isinstance(outcome, InputError):
        raise outcome
    return outcome
