"""The array types that the scheduler and its plugins speak in."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Rows: TypeAlias = NDArray[np.intp]
"""A selection of nodes, as indexes into any column."""
Mask: TypeAlias = NDArray[np.bool_]
Score: TypeAlias = Array | int
"""From 0 to 100 for each of the rows, or one number for them all."""

ZERO, HUNDRED = np.array(0), np.array(100)
HALF, WHOLE, PERCENT = np.array(0.5), np.array(1.0), np.array(100.0)
"""On 500 nodes, an operation with one of these takes half the time that it takes with a number."""


def widened(array: Array, length: int, fill: int = 0) -> Array:
    """A copy of `array` whose last axis has grown to `length`."""
    wider = np.full((*array.shape[:-1], length), fill, array.dtype)
    wider[..., : array.shape[-1]] = array
    return wider


def highest(values: Array) -> Any:
    return values.item(values.argmax())  # a quarter of the time that max() takes


def lowest(values: Array) -> Any:
    return values.item(values.argmin())


def share_of_highest(values: Array) -> Score:
    """Scale so that the highest is 100. Mirrors DefaultNormalizeScore."""
    top = highest(values)
    return values * HUNDRED // top if top else 0


def rounded(values: Array) -> Array:
    """To whole numbers, halves upward as Go rounds them. For values that are not negative."""
    whole: Array = (values + HALF).astype(np.int64)
    return whole
