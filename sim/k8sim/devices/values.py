"""Quantities and versions as selectors see them, with Kubernetes' CEL functions on them.

The CEL runtime takes no new types from Python. Each value travels as tagged bytes in one
spelling, so that `==` is right; no attribute of a device is bytes otherwise.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from semver import Version

from k8sim_events.errors import InputError
from k8sim_events.objects.quantity import Quantity, exact

_QUANTITY, _VERSION = b"quantity ", b"version "


def quantity(given: Quantity) -> bytes:
    return _as_quantity(exact(given))


def version(given: str, normalize: bool = False) -> bytes:
    if normalize:
        given = given.removeprefix("v")
        core = len(given) - len(given.lstrip("0123456789."))
        given = ".".join(str(int(part)) for part in given[:core].split(".")) + given[core:]
    parsed = Version.parse(given, optional_minor_and_patch=normalize)
    return _VERSION + str(parsed.replace(build=None)).encode()


def accepts(parse: Callable[..., bytes], *given: object) -> bool:
    try:
        parse(*given)
    except (ValueError, InputError):
        return False
    return True


def _as_quantity(number: Fraction) -> bytes:
    return _QUANTITY + str(number).encode()


def _text(value: bytes, tag: bytes) -> str:
    if not value.startswith(tag):
        raise ValueError("no such overload")
    return value.removeprefix(tag).decode()


def _number(value: bytes | int) -> Fraction:
    return Fraction(value if isinstance(value, int) else _text(value, _QUANTITY))


def _version(value: bytes) -> Version:
    return Version.parse(_text(value, _VERSION))


def _compare(left: bytes, right: bytes) -> int:
    if left.startswith(_VERSION):
        return _version(left).compare(_version(right))
    return _sign(_number(left) - _number(right))


def _sign(number: Fraction) -> int:
    return (number > 0) - (number < 0)


def _is_integer(value: bytes) -> bool:
    return _number(value).denominator == 1 and abs(_number(value)) < 2**63


def _as_integer(value: bytes) -> int:
    if not _is_integer(value):
        raise ValueError("cannot convert value to integer")
    return int(_number(value))


Signatures = dict[str, tuple[Callable[..., Any], str, tuple[str, ...]]]
"""By name: what it does, the CEL type of its result, and those of each overload's parameters."""

_TEXT, _NORMALIZED, _ONE, _TWO = "STRING", "STRING BOOL", "BYTES", "BYTES BYTES"
FUNCTIONS: Signatures = {
    "quantity": (quantity, "BYTES", (_TEXT,)),
    "isQuantity": (lambda text: accepts(quantity, text), "BOOL", (_TEXT,)),
    "semver": (version, "BYTES", (_TEXT, _NORMALIZED)),
    "isSemver": (lambda *given: accepts(version, *given), "BOOL", (_TEXT, _NORMALIZED)),
    "sign": (lambda value: _sign(_number(value)), "INT", (_ONE,)),
}
METHODS: Signatures = {
    "compareTo": (_compare, "INT", (_TWO,)),
    "isGreaterThan": (lambda a, b: _compare(a, b) > 0, "BOOL", (_TWO,)),
    "isLessThan": (lambda a, b: _compare(a, b) < 0, "BOOL", (_TWO,)),
    "add": (lambda a, b: _as_quantity(_number(a) + _number(b)), "BYTES", (_TWO, "BYTES INT")),
    "sub": (lambda a, b: _as_quantity(_number(a) - _number(b)), "BYTES", (_TWO, "BYTES INT")),
    "isInteger": (_is_integer, "BOOL", (_ONE,)),
    "asInteger": (_as_integer, "INT", (_ONE,)),
    "asApproximateFloat": (lambda value: float(_number(value)), "DOUBLE", (_ONE,)),
    "major": (lambda value: _version(value).major, "INT", (_ONE,)),
    "minor": (lambda value: _version(value).minor, "INT", (_ONE,)),
    "patch": (lambda value: _version(value).patch, "INT", (_ONE,)),
}
