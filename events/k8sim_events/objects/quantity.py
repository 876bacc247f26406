"""Resource quantities such as `250m` and `1.5Gi`."""

import re
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from msgspec import Struct

from k8sim_events.errors import InputError

Quantity: TypeAlias = str | int | float
ResourceList: TypeAlias = dict[str, Quantity]
Amounts: TypeAlias = dict[str, int]
"""Resources as the scheduler counts them: CPU in millicores, the rest in whole units."""

_DECIMAL = ("n", "u", "m", "", "k", "M", "G", "T", "P", "E")
_BINARY = ("", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei")
_POWERS = {suffix: 3 * place - 9 for place, suffix in enumerate(_DECIMAL)}
_SCALES = {
    **{suffix: Fraction(10) ** power for suffix, power in _POWERS.items()},
    **{suffix: Fraction(1024) ** power for power, suffix in enumerate(_BINARY)},
}
_FORM = re.compile(
    r"([+-]?(?:[0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30}))"
    rf"(?:[eE]([+-]?[0-9]{{1,2}})|({'|'.join(_SCALES)}))"
)
_RESOURCE_LISTS = ("limits", "overhead", "requests")
_LONE_QUANTITIES = (("emptyDir", "sizeLimit"), ("resourceFieldRef", "divisor"))


def exact(quantity: Quantity) -> Fraction:
    return Fraction(*_ratio(quantity))


def _parts(quantity: Quantity) -> tuple[str, str | None, str]:
    """Its number, and either an exponent or a suffix."""
    found = _FORM.fullmatch(str(quantity).strip())
    if not found:
        raise InputError(f"{quantity!r} is not a quantity; write it as 250m, 2, 512Mi or 1G")
    return found[1], found[2], found[3] or ""


def _ratio(quantity: Quantity) -> tuple[int, int]:
    """In whole numbers, which take a quarter of the time that Fractions do."""
    number, exponent, suffix = _parts(quantity)
    scale = Fraction(10) ** int(exponent) if exponent else _SCALES[suffix]
    whole, _, decimals = number.partition(".")
    return int(whole + decimals) * scale.numerator, 10 ** len(decimals) * scale.denominator


@lru_cache(maxsize=65536)
def millis(quantity: Quantity) -> int:
    """Thousandths in `quantity`, rounded up."""
    numerator, denominator = _ratio(quantity)
    return -(-1000 * numerator // denominator)


def amount(resource: str, quantity: Quantity) -> int:
    """Millicores for CPU; whole units, rounded up, for anything else."""
    return millis(quantity) if resource == "cpu" else -(-millis(quantity) // 1000)


def amounts(resources: Mapping[str, Quantity]) -> Amounts:
    return {name: amount(name, quantity) for name, quantity in resources.items()}


def format_millis(value: int, *, binary: bool = False) -> str:
    """The shortest exact spelling of `value` thousandths, in powers of 1024 if `binary`."""
    if value % 1000:
        return f"{value}m"
    value //= 1000
    base, suffixes = (1024, _BINARY) if binary and abs(value) >= 1024 else (1000, _DECIMAL[3:])
    power = 0
    while value and value % base == 0 and power < len(suffixes) - 1:
        value //= base
        power += 1
    return f"{value}{suffixes[power]}"


def format_amount(resource: str, value: int) -> str:
    """The inverse of `amount`."""
    if resource == "cpu":
        return format_millis(value)
    return format_millis(value * 1000, binary=value % 1024 == 0)


@lru_cache(maxsize=65536)
def canonical(quantity: Quantity) -> str:
    """`quantity` as the API server writes it back: `0.5` is `500m`, and `1.5Gi` is `1536Mi`.

    It stays in its own notation of the three: `1Gi`, `1G` or `1e9`.
    """
    number, exponent, suffix = _parts(quantity)
    shortest = format_millis(millis(quantity), binary=suffix.endswith("i"))
    if not isinstance(quantity, str) or suffix.endswith("i"):
        return shortest
    whole, _, decimals = number.lstrip("+-0").partition(".")
    power = (int(exponent) if exponent else _POWERS[suffix]) - len(decimals)
    if whole and power % 3 == 0 and power >= -3 and not (whole + decimals).endswith("000"):
        return quantity.strip()  # ParseQuantity takes such a text for canonical, even `1.500`
    number, _, suffix = _parts(shortest)
    return f"{number}e{_POWERS[suffix]}" if exponent and suffix else shortest


def same_by_value(a: object, b: object, key: str = "", within: str = "") -> bool:
    """Equality of objects or their parts in which `1Gi` is `1073741824`: Semantic.DeepEqual."""
    if a == b:
        return True
    if isinstance(a, Struct) and type(a) is type(b):
        return all(same_by_value(getattr(a, f), getattr(b, f), f) for f in a.__struct_fields__)
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(same_by_value(a[k], b[k], k, key) for k in a)
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(same_by_value, a, b))
    if within in _RESOURCE_LISTS or (within, key) in _LONE_QUANTITIES:
        return isinstance(a, Quantity) and isinstance(b, Quantity) and millis(a) == millis(b)
    return False
