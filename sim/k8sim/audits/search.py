"""Finds the least count that holds, where more is usually but not always better."""

from collections.abc import Callable

EXHAUSTIVE = 12
"""If no more counts than this lie below the answer, all of them are tried."""


def least(holds: Callable[[int], bool], start: int, low: int, high: int, reach: int) -> int | None:
    """Searches from `start`, within `low` and `high`. `holds` should remember its answers.

    Bisection finds a count that holds where one fewer does not. From there the search goes on
    down until `reach` counts in a row have failed.
    """
    failing, good = low - 1, start
    while not holds(good):
        if good == high:
            return next(filter(holds, range(low, min(high, low + EXHAUSTIVE))), None)
        failing, good = good, min(high, max(1, 2 * good))
    while good - failing > 1:
        middle = (good + failing) // 2
        failing, good = (failing, middle) if holds(middle) else (middle, good)
    count = good - 1
    while count >= low and (good - count <= reach or good - low <= EXHAUSTIVE):
        good = count if holds(count) else good
        count -= 1
    return good
