"""Phrases that messages share."""

import math
from collections.abc import Callable, Collection, Iterable
from itertools import islice


def counted(count: int, noun: str) -> str:
    """`1 Pod`, `2 Pods`, `3 NetworkPolicies`."""
    if count != 1 and "." not in noun and not noun.endswith("nts"):
        if noun.endswith("y") and noun[-2:-1] not in "aeiou":
            noun = noun[:-1] + "ie"
        noun += "es" if noun.endswith(("s", "x")) else "s"
    return f"{count:,} {noun}"


def some(names: Collection[str], most: int = 3) -> str:
    """The first few, and a count of the rest."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(islice(names, most)) + more


def percent(share: float, places: int = 1, *, trim: bool = False) -> str:
    """With `places` decimals, or more to show two digits of what it lacks of 100%: `99.9950%`.

    `trim` drops the zeros at its end, as one would in stating a target.
    """
    if share == 1:
        return "100%"
    places = max(places, decimals_for(100 * (1 - share)))
    number = f"{100 * share:.{places}f}"
    return f"{number.rstrip('0').rstrip('.') if trim else number}%"


def decimals_for(width: float, digits: int = 2) -> int:
    """Decimal places, from 1 to 10, that show `digits` digits of `width`."""
    return min(10, max(1, digits - 1 - math.floor(math.log10(width)))) if width > 0 else 1


def did_you_mean(
    word: str, choices: Iterable[str], *, cutoff: float = 0.7, show: Callable[[str], str] = repr
) -> str:
    """A suggestion to append to a message, or nothing."""
    from difflib import get_close_matches

    by_lower = {choice.lower(): choice for choice in choices}
    close = get_close_matches(word.lower(), by_lower, n=1, cutoff=cutoff)
    return f"; did you mean {show(by_lower[close[0]])}?" if close else ""


def suggest(word: str, known: Iterable[str], otherwise: Collection[str] = ()) -> str:
    """`did_you_mean` for a word of a command, and failing that the choices in `otherwise`."""
    if hint := did_you_mean(word, known, cutoff=0.6, show=str):
        return hint
    return f"; use one of {', '.join(otherwise)}" if otherwise else ""
