"""Reading a SQLite store that this process may not write, and leaving it untouched.

A reader of a write-ahead log takes its locks in files beside the store. It cannot make them in a
read-only folder, and where it can, files of its own would shut out the store's owner.
"""

import os
import shutil
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias, TypeVar

from sqlalchemy import Connection, Engine, NullPool, create_engine

T = TypeVar("T")
_Stamp: TypeAlias = tuple[int, int, int] | None

_PAUSE_SECONDS = 0.005
_BATCH_SECONDS = 1
"""A writer removes its log after each batch. One that lies still may be a killed run's."""


def is_read_only(path: Path) -> bool:
    return any(each.exists() and not os.access(each, os.W_OK) for each in (path, path.parent))


class ReadOnlyFile:
    def __init__(self, path: Path, patience_seconds: float) -> None:
        self._path = path
        self._log = Path(f"{path}-wal")
        self._patience = patience_seconds
        self._engines: dict[str, Engine] = {}
        self._copy: tuple[tuple[_Stamp, _Stamp], TemporaryDirectory[str]] | None = None

    def read(self, work: Callable[[Connection], T]) -> T:
        """What is read without locks counts only if no file changed meanwhile."""
        began = changed_at = time.monotonic()
        before = self._stamps()
        while (now := time.monotonic()) - began < self._patience:
            if before != (before := self._stamps()):
                changed_at = now
            overdue = now - changed_at > _BATCH_SECONDS
            has_log = before[1] is not None
            locked = has_log and not overdue and self._can_lock(before)
            try:
                if locked:
                    return self._attempt(self._path, "mode=ro", work)
                if not has_log:
                    result = self._attempt(self._path, "immutable=1", work)
                    if self._stamps() == before:
                        return result
                elif (overdue or self._is_copied(before)) and (copy := self._copied(before)):
                    return self._attempt(copy, "mode=rw", work)
            except Exception:  # torn pages can fail in any way
                if not locked and self._stamps() == before:
                    raise
            time.sleep(_PAUSE_SECONDS)
        raise TimeoutError("it is written without a pause; read it once the runs have ended")

    def _attempt(self, path: Path, how: str, work: Callable[[Connection], T]) -> T:
        if (uri := f"{path.as_uri()}?{how}") not in self._engines:
            connect = partial(sqlite3.connect, uri, uri=True)
            self._engines[uri] = create_engine("sqlite://", creator=connect, poolclass=NullPool)
        with self._engines[uri].connect() as connection:
            return work(connection)

    def _can_lock(self, stamps: tuple[_Stamp, _Stamp]) -> bool:
        """In a writer's own files. Should they go, SQLite must not be able to make others."""
        shared = Path(f"{self._path}-shm").exists()
        return shared and not os.access(self._path.parent, os.W_OK) and not self._is_copied(stamps)

    def _is_copied(self, stamps: tuple[_Stamp, _Stamp]) -> bool:
        return self._copy is not None and self._copy[0] == stamps

    def _copied(self, stamps: tuple[_Stamp, _Stamp]) -> Path | None:
        """A private copy with its log, whose commits the store itself lacks."""
        if self._copy is None or self._copy[0] != stamps:
            folder = TemporaryDirectory(prefix="k8sim-")
            for each in (self._path, self._log):
                shutil.copyfile(each, Path(folder.name, each.name))
            if self._stamps() != stamps:
                folder.cleanup()
                return None
            self._copy = stamps, folder
        return Path(self._copy[1].name, self._path.name)

    def _stamps(self) -> tuple[_Stamp, _Stamp]:
        return _stamp(self._path), _stamp(self._log)


def _stamp(path: Path) -> _Stamp:
    with suppress(FileNotFoundError):
        status = path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns
    return None
