"""The indented `Name:  value` lines of `describe`."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from itertools import groupby
from typing import TypeAlias

from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.quantity import ResourceList, canonical
from k8sim_events.views.text import NONE, one_line, pairs

Line: TypeAlias = tuple[object, ...]
"""Cells, which line up with those of the neighbouring lines."""
Lines: TypeAlias = Iterator[Line]

_HIDDEN_ANNOTATION = "kubectl.kubernetes.io/last-applied-configuration"
_LONGEST_ANNOTATION = 140


def render(lines: Iterable[Line]) -> str:
    """A column is as wide as it must be in each run of lines that has it: elastic tab stops."""
    cells = [[one_line(cell) for cell in line] for line in lines]
    for column in range(max(map(len, cells)) - 1):
        marked = [(len(line) > column + 1, line) for line in cells]
        for has_column, group in groupby(marked, key=lambda pair: pair[0]):
            if has_column:
                block = [line for _, line in group]
                width = 2 + max(len(line[column]) for line in block)
                for line in block:
                    line[column] = line[column].ljust(width)
    return "\n".join("".join(line).rstrip() for line in cells)


def section(title: str, body: Iterable[Line]) -> Lines:
    lines = [(f"  {first}", *rest) for first, *rest in body]
    yield (f"{title}:",) if lines else (f"{title}:", NONE)
    yield from lines


def field(title: str, value: object) -> Lines:
    """A line that is left out if it has no value."""
    if value is not None and value != "":
        yield f"{title}:", value


def stacked(title: str, values: Iterable[object]) -> Lines:
    for place, value in enumerate(list(values) or [NONE]):
        yield "" if place else f"{title}:", value


def grid(headings: tuple[str, ...], rows: Iterable[Line]) -> Lines:
    """A table under dashes; nothing if it has no rows."""
    if rows := list(rows):
        yield headings
        yield tuple("-" * len(heading) for heading in headings)
        yield from rows


def identity(obj: Manifest) -> Lines:
    yield "Name:", obj.name
    yield from field("Namespace", obj.namespace)


def tags(obj: Manifest) -> Lines:
    yield from stacked("Labels", pairs(obj.labels))
    yield from annotations(obj.annotations)


def annotations(values: Mapping[str, str]) -> Lines:
    lines = []
    for key in sorted(values.keys() - {_HIDDEN_ANNOTATION}):
        value, most = values[key].removesuffix("\n"), _LONGEST_ANNOTATION - 2
        if "\n" in value or len(key + value) > most:
            parts = (p if len(p) <= most else f"{p[:most]}..." for p in value.split("\n"))
            lines += [f"{key}:", *(f"  {part}" for part in parts)]
        else:
            lines.append(f"{key}: {value}")
    return stacked("Annotations", lines)


def controlled_by(obj: Manifest) -> Lines:
    if owner := obj.controller:
        yield "Controlled By:", f"{owner.kind}/{owner.name}"


def resources(title: str, quantities: ResourceList) -> Lines:
    if quantities:
        yield from section(title, ((f"{k}:", canonical(v)) for k, v in sorted(quantities.items())))


def timestamp(moment: datetime | None) -> str:
    return f"{moment:%a, %d %b %Y %T %z}" if moment else ""
