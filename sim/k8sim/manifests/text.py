"""From a file's bytes to the JSON documents in it."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import msgspec

from k8sim.manifests import limits
from k8sim.manifests.files import read_utf8
from k8sim.manifests.yaml_text import parse_yaml
from k8sim_events.errors import InputError

_OPENS_AS_JSON = re.compile(rb'\s*(?:\[\s*)*(?:\{\s*["}]|\])')
_OPENS_AS_ARRAY = re.compile(rb"\s*\[")
_AS_ROUND = bytes.maketrans(b"{[}]", b"(())")
_ALL_BUT_BRACKETS = bytes(set(range(256)) - set(b"{[}]"))
_LARGEST_TYPED = 16 * 2**20
_LOGS_START, _LOGS_END = b"\n==== START logs for ", b"==== END logs for "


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
    return [msgspec.json.encode(value) for value in parse_yaml(data, source, on_duplicate)]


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
    return _only_document(read_utf8(path, shown_as), shown_as)


def load_spelt(path: Path, shown_as: str) -> Any:
    """Like `load_document`, with each number and boolean a `Spelt`."""
    data = read_utf8(path, shown_as)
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
