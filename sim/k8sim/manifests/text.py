"""From a file's bytes to the JSON documents in it."""

import gzip
import json
import math
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import msgspec

from k8sim.manifests import limits
from k8sim.manifests.yaml_text import parse_yaml
from k8sim_events.errors import InputError

_OPENS_AS_JSON = re.compile(rb'\s*(?:\[\s*)*(?:\{\s*["}]|\])')
_OPENS_AS_ARRAY = re.compile(rb"\s*\[")
_AS_ROUND = bytes.maketrans(b"{[}]", b"(())")
_ALL_BUT_BRACKETS = bytes(set(range(256)) - set(b"{[}]"))
_LARGEST_TYPED = 16 * 2**20
_ARCHIVES = (".tar", ".tar.gz", ".tgz", ".zip")
_LOGS_START, _LOGS_END = b"\n==== START logs for ", b"==== END logs for "


def read_bytes(path: Path, shown_as: str) -> bytes:
    """The text of a file, perhaps gzipped, in UTF-8."""
    if path.name.lower().endswith(_ARCHIVES):
        raise InputError(f"{shown_as}: an archive; unpack it, and give the folder")
    try:
        size = path.stat().st_size
        if path.suffix.lower() == ".gz":
            check_packing(path, shown_as, limits.JSON_BYTES)
            with gzip.open(path) as file:
                data = file.read()
        elif size > limits.JSON_BYTES:
            raise InputError(f"{shown_as}: larger than the limit of {limits.JSON_BYTES >> 30} GiB")
        else:
            data = path.read_bytes()
        encoding = json.detect_encoding(data)
        return data if encoding == "utf-8" else data.decode(encoding).encode()
    except FileNotFoundError:
        raise InputError(f"{shown_as}: no such file or folder") from None
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or "it is damaged, or not gzipped"
        raise InputError(f"{shown_as}: cannot be read: {reason}") from None
    except UnicodeError:
        raise InputError(f"{shown_as}: not text; save it as UTF-8") from None
    except ValueError:
        raise InputError(f"{shown_as!r} is not a file name") from None


def check_packing(path: Path, shown_as: str, most: float = math.inf) -> None:
    """Unpack a gzip file and keep nothing, so that a small file cannot fill the memory."""
    with path.open("rb") as packed, gzip.open(packed) as file:
        while file.read(2**20):
            allowed = min(most, max(packed.tell() * limits.PACKING_RATIO, 64 * 2**20))
            if file.tell() > allowed:
                raise InputError(
                    f"{shown_as}: unpacks to more than its limit of {int(allowed) >> 20} MiB"
                )


def json_documents(data: bytes, source: str, on_duplicate: Callable[[str], object]) -> list[Any]:
    """Each document of JSON or YAML, as a buffer of JSON. An empty one is `null`."""
    if not _OPENS_AS_JSON.match(data):
        return _yaml_documents(data, source, on_duplicate)
    try:
        return _split_json(data)
    except RecursionError:
        raise too_deep(source) from None
    except msgspec.DecodeError as error:
        complaint = _json_error(data, source, str(error))
    if len(data) < _LARGEST_TYPED:  # it may be YAML in flow style
        with suppress(InputError):
            return _yaml_documents(data, source, on_duplicate)
    raise complaint


def _yaml_documents(data: bytes, source: str, on_duplicate: Callable[[str], object]) -> list[Any]:
    try:
        return [msgspec.json.encode(value) for value in parse_yaml(data, source, on_duplicate)]
    except RecursionError:  # by aliases of aliases
        raise too_deep(source) from None


def _json_error(data: bytes, source: str, problem: str) -> InputError:
    if found := re.fullmatch(r"JSON is malformed: (.*) \(byte ([0-9]+)\)", problem):
        line = data.count(b"\n", 0, int(found[2])) + 1
        return InputError(f"{source}, line {line}: not valid JSON: {found[1]}")
    return InputError(f"{source}: not valid JSON: it ends too soon; was it cut off?")


def _split_json(data: bytes) -> list[Any]:
    """One document, JSON lines, or the output of several commands in one file."""
    try:
        return [msgspec.json.decode(data, type=msgspec.Raw)]
    except msgspec.DecodeError as error:
        if "trailing characters" not in str(error):
            raise
    return msgspec.json.Decoder(msgspec.Raw).decode_lines(_without_logs(data))


def _without_logs(data: bytes) -> bytes:
    """`kubectl cluster-info dump` writes each container's log between its lists."""
    first, *rest = data.split(_LOGS_START)
    return b"\n".join([first, *(part.partition(_LOGS_END)[2].partition(b"\n")[2] for part in rest)])


def is_array(body: Any) -> bool:
    return _OPENS_AS_ARRAY.match(body) is not None


def check_depth(body: Any, source: str) -> None:
    """Fields that no rule reads could nest without bound, and later code walks them."""
    if len(body) <= 2 * limits.DEPTH:
        return
    brackets = bytes(body).translate(_AS_ROUND, _ALL_BUT_BRACKETS)
    for _ in range(limits.DEPTH + 1):  # each round strips the innermost level
        if b"()" not in brackets:
            return
        brackets = brackets.replace(b"()", b"")
    raise too_deep(source)


def too_deep(source: str) -> InputError:
    return InputError(f"{source}: nested deeper than the limit of {limits.DEPTH} levels")


def load_document(path: Path, shown_as: str) -> Any:
    """The one YAML or JSON document in a file, as builtins; None for an empty file."""
    return _only_document(read_bytes(path, shown_as), shown_as)


def load_spelt(path: Path, shown_as: str) -> Any:
    """Like `load_document`, with each number and boolean a `Spelt`."""
    data = read_bytes(path, shown_as)
    if _only_document(data, shown_as) is None:
        return None
    return next(
        each for each in parse_yaml(data, shown_as, _refuse, spelt=True) if each is not None
    )


def parse_document(text: str, source: str) -> Any:
    """Like `load_document`, for text."""
    return _only_document(text.encode(errors="replace"), source)


def _only_document(data: bytes, source: str) -> Any:
    documents = [body for body in _yaml_documents(data, source, _refuse) if body != b"null"]
    if len(documents) > 1:
        hint = "; list manifests under a scenario's `cluster:`" * (b'"kind"' in documents[0])
        raise InputError(f"{source}: holds {len(documents)} documents, where one is expected{hint}")
    if not documents:
        return None
    check_depth(documents[0], source)
    return msgspec.json.decode(documents[0])


def _refuse(duplicate: str) -> NoReturn:
    raise InputError(f"{duplicate}; keep one")
