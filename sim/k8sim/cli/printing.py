"""How commands print a result."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from k8sim_events.views.text import Line

_STYLES = {"heading": "bold", "good": "green", "bad": "red", "note": "yellow", "plain": ""}


def print_json(value: object, indent: int = 2) -> None:
    import msgspec

    print(msgspec.json.format(msgspec.json.encode(value), indent=indent).decode())


def print_lines(lines: "Iterable[Line]") -> None:
    """In colour, on a terminal."""
    if sys.stdout.isatty():
        from rich.console import Console

        console = Console()
        for tone, text in lines:
            console.out(text, style=_STYLES[tone], highlight=False)
    else:
        print("\n".join(text for _, text in lines))
