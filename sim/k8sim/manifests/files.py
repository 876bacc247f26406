"""The content of a user's file, which may be gzipped."""

import gzip
import json
import math
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase, BufferedReader
from pathlib import Path

from k8sim.manifests import limits
from k8sim_events.errors import InputError

_ARCHIVES = (".tar", ".tar.gz", ".tgz", ".zip")
_CHUNK = 2**20


def read_text(path: Path, shown_as: str) -> str:
    return _decoded(read_bytes(path, shown_as, limits.TEXT_BYTES), shown_as)


def read_utf8(path: Path, shown_as: str) -> bytes:
    """Text as the JSON and YAML parsers take it. A dump of gigabytes is not copied for that."""
    data = read_bytes(path, shown_as, limits.JSON_BYTES)
    return data if json.detect_encoding(data) == "utf-8" else _decoded(data, shown_as).encode()


def read_bytes(path: Path, shown_as: str, most: int) -> bytes:
    with _opened(path, shown_as) as (raw, file):
        if file is not raw:
            check_packing(path, shown_as, most)
        elif (size := path.stat().st_size) > most:
            raise _too_large(shown_as, most)
        elif not size:  # a pipe tells none
            return b"".join(_chunks(raw, file, shown_as, most))
        return file.read()


def read_head(path: Path, shown_as: str, count: int) -> bytes:
    with _opened(path, shown_as) as (_, file):
        return file.read(count)


def check_packing(path: Path, shown_as: str, most: float = math.inf) -> None:
    """Unpack a gzip file and keep nothing, so that a small file cannot fill the memory."""
    with _opened(path, shown_as) as (raw, file):
        if file is not raw:
            for _ in _chunks(raw, file, shown_as, most):
                pass


def _decoded(data: bytes, shown_as: str) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeError:
        raise InputError(f"{shown_as}: not text; save it as UTF-8") from None


@contextmanager
def _opened(path: Path, shown_as: str) -> Iterator[tuple[BufferedReader, BufferedIOBase]]:
    """The file as it is stored, and unpacked."""
    if path.name.lower().endswith(_ARCHIVES):
        raise InputError(f"{shown_as}: an archive; unpack it, and give the folder")
    if "\0" in str(path):
        raise InputError(f"{shown_as!r} is not a file name")
    try:
        with path.open("rb") as raw:
            packed = raw.peek(2).startswith(b"\x1f\x8b")
            if packed and not raw.seekable():
                raise InputError(f"{shown_as}: a gzipped pipe; unpack it with zcat")
            yield raw, gzip.GzipFile(fileobj=raw) if packed else raw
    except FileNotFoundError:
        raise InputError(f"{shown_as}: no such file or folder") from None
    except UnicodeError:
        raise InputError(f"{shown_as!r} is not a file name") from None
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or "it is damaged"
        raise InputError(f"{shown_as}: cannot be read: {reason}") from None


def _chunks(
    raw: BufferedReader, file: BufferedIOBase, shown_as: str, most: float
) -> Iterator[bytes]:
    size = 0
    while chunk := file.read(_CHUNK):
        size += len(chunk)
        if file is not raw:
            allowed = min(most, max(raw.tell() * limits.PACKING_RATIO, 64 * 2**20))
            if size > allowed:
                raise InputError(f"{shown_as}: unpacks to more than its limit of {_size(allowed)}")
        elif size > most:
            raise _too_large(shown_as, most)
        yield chunk


def _too_large(shown_as: str, most: float) -> InputError:
    return InputError(f"{shown_as}: larger than the limit of {_size(most)}")


def _size(count: float) -> str:
    return f"{int(count) >> 30} GiB" if count % 2**30 == 0 else f"{int(count) >> 20} MiB"
