"""How a run's inputs refer to traces: by name and digest, never by path or content."""

import hashlib
from pathlib import Path

import msgspec

from k8sim.traces.options import Trace
from k8sim_events.errors import InputError

_places: dict[str, Path] = {}
"""Where this process last saw the file of each digest."""


class TraceInput(msgspec.Struct, omit_defaults=True):
    trace: Trace
    digests: tuple[str, ...]
    embedded: bytes = b""
    """The trace as it was read, for a process that cannot see its files."""

    def paths(self) -> list[Path]:
        for name, digest in zip(self.trace.files, self.digests, strict=True):
            if digest not in _places:
                _find(name, digest, Path())
        return [_places[digest] for digest in self.digests]

    def find_files(self, folder: Path) -> None:
        """Refuse unless the files are as they were, where they were or else in `folder`."""
        if not self.embedded:
            for name, digest in zip(self.trace.files, self.digests, strict=True):
                _find(name, digest, folder)


def digest_of(path: Path, shown_as: str) -> str:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{shown_as}: not a plain file; name each file of the trace")
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", "not a file name")
        raise InputError(f"{shown_as}: cannot be read: {reason}") from None
    _places[digest] = path.resolve()
    return digest


def _find(name: str, digest: str, folder: Path) -> None:
    candidates = (_places.pop(digest, None), folder / name, folder / Path(name).name)
    present = [path for path in candidates if path and path.is_file()]
    if not any(digest_of(path, name) == digest for path in present):
        problem = "has changed since the run" if present else "is not here"
        raise InputError(
            f"the trace {name} {problem}; a store holds only its digest, "
            "so work in the folder that has the original"
        )
