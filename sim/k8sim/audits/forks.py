"""Runs a function in throwaway copies of this process, which share its memory until they write."""

import gc
import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import TypeVar

from k8sim_events.errors import InputError

T = TypeVar("T")
R = TypeVar("R")


def in_copies(function: Callable[[T], R], items: Sequence[T], at_once: int) -> Iterator[R]:
    """`function` of each item, in order of completion. Only for a process with a single thread."""
    context = multiprocessing.get_context("fork")
    gc.freeze()  # or a collection in a copy would write to, and so duplicate, every page
    waiting = list(reversed(items))
    running: dict[Connection, tuple[BaseProcess, T]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < at_once:
                item = waiting.pop()
                reader, writer = context.Pipe(duplex=False)
                copy = context.Process(target=_answer, args=(function, item, writer))
                copy.start()
                writer.close()
                running[reader] = copy, item
            for ready in wait(list(running)):
                assert isinstance(ready, Connection)
                yield _result(ready, *running.pop(ready))
    finally:
        for process, _ in running.values():
            process.kill()


def _answer(function: Callable[[T], object], item: T, writer: Connection) -> None:
    try:
        writer.send(function(item))
    except InputError as error:
        writer.send(error)


def _result(reader: Connection, process: BaseProcess, item: object) -> R:  # type: ignore[type-var]
    try:
        with reader:
            result: R = reader.recv()
    except EOFError:
        process.join()
        raise RuntimeError(f"the trial {item} ended with status {process.exitcode}") from None
    if isinstance(result, InputError):
        raise result
    return result
