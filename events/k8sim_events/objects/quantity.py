"""Resource quantities such as `250m` and `1.5Gi`."""

import re
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from k8sim_events.errors import InputError

Quantity: TypeAlias = str | int | float
ResourceList: TypeAlias = dict[str, Quantity]
Amounts: TypeAlias = dict[str, int]
"""Resources as the scheduler counts them: CPU in millicores, the rest in whole units."""

_DECIMAL = ("n", "u", "m", "", "k", "M", "G", "T", "P", "E")
_BINARY = ("", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei")
_SCALES = {
    **{suffix: Fraction(1000) ** (power - 3) for power, suffix in enumerate(_DECIMAL)},
    **{suffix: Fraction(1024) ** power for power, suffix in enumerate(_BINARY)},
}
_FORM = re.compile(
    r"([+-]?(?:[0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30}))"
    rf"(?:[eE]([+-]?[0-9]{{1,2}})|({'|'.join(_SCALES)}))"
)


def exact(quantity: Quantity) -> Fraction:
    return Fraction(*_ratio(quantity))


def _ratio(quantity: Quantity) -> tuple[int, int]:
    """In whole numbers, which take a quarter of the time that Fractions do."""
    found = _FORM.fullmatch(str(quantity).strip())
    if not found:
        raise InputError(f"{quantity!r} is not a quantity; write it as 250m, 2, 512Mi or 1G")
    number, exponent, suffix = found.groups()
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
    """`quantity` as the API server writes it back: `0.5` is `500m`, and `1.5Gi` is `1536Mi`."""
    return format_millis(millis(quantity), binary=str(quantity).endswith("i"))
