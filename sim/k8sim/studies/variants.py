"""A grid of variants: every combination of one choice from each axis."""

import math
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from hashlib import sha256
from itertools import product
from typing import Any, TypeAlias

import msgspec
from msgspec.structs import replace

from k8sim.manifests import convert, parse_document
from k8sim.scenario.inputs import Inputs
from k8sim.scenario.load import Files, ScenarioLike, read_scenario, resolve
from k8sim.scenario.model import Scenario
from k8sim.studies.changes import Change
from k8sim.traces.loading import self_contained
from k8sim_events.errors import InputError, located

BASE = "base"
MOST_VARIANTS = 1000

Grid: TypeAlias = Mapping[str, Sequence[Any] | Mapping[str, Mapping[str, Any] | None]]
"""An axis is a path with its values, or a name with choices: each a label and `{path: value}`."""


class Variant(msgspec.Struct):
    name: str
    choices: dict[str, str]
    inputs: Inputs


class _Choice(msgspec.Struct):
    label: str
    title: str
    """Its part of a variant's name."""
    changes: list[Change]


def parse_axis(text: str) -> tuple[str, list[Any]]:
    """`PATH=A,B,C`, where the values are YAML."""
    path, _, listed = text.partition("=")
    try:
        values = parse_document(f"[{listed}]", "--vary")
    except InputError:  # its message may quote a secret
        values = None
    if not values or not isinstance(values, list):
        raise InputError(
            f"--vary {path}: write PATH=A,B,C, such as deployment/web:spec.replicas=2,3,4"
        )
    return path, values


def variants_of(given: ScenarioLike, vary: Grid | None = None) -> Iterator[Variant]:
    """The grid of the scenario's own axes and those of `vary`. With neither, the base alone."""
    scenario, files, source = read_scenario(given)
    with located("variants"):
        if not isinstance(vary or {}, Mapping):
            raise InputError('give `vary` as {"deployment/web:spec.replicas": [2, 3]}')
        axes = _axes({**scenario.variants, **_plain(vary or {})})
    stated = _plain(replace(scenario, variants={}))

    @cache
    def resolved(encoded: bytes) -> Inputs:
        changed = convert(msgspec.json.decode(encoded), Scenario, source)
        inputs = resolve(changed, Files(files.folder, changed.files), source)
        return replace(inputs, traces=[self_contained(each) for each in inputs.traces])

    base = resolved(msgspec.json.encode(stated))  # its own mistakes are not a variant's
    if not axes:
        yield Variant(BASE, {}, base)
        return
    seen: dict[bytes, str] = {}
    for choices in product(*axes.values()):
        name = ", ".join(choice.title for choice in choices)
        changes = [change for choice in choices for change in choice.changes]
        with located(f"variant {name}"):
            changed = stated
            for change in changes:
                changed = changed if change.of_objects else change.apply_to_scenario(changed, files)
            inputs = resolved(msgspec.json.encode(changed))
            for change in changes:
                inputs = change.apply_to_objects(inputs) if change.of_objects else inputs
            if (digest := sha256(inputs.encode()).digest()) in seen:
                raise InputError(f"it changes nothing: its inputs are those of {seen[digest]}")
            if name in seen.values():
                raise InputError("two variants have this name; give the choices other labels")
        seen[digest] = name
        yield Variant(name, {a: c.label for a, c in zip(axes, choices, strict=True)}, inputs)


def _plain(value: Any) -> Any:
    """As YAML would give it, so that Python callers may use ranges, paths and NumPy's numbers."""

    def unwrap(other: Any) -> Any:
        if isinstance(other, range):
            return list(other[: MOST_VARIANTS + 1])
        if isinstance(other, os.PathLike):
            return os.fspath(other)
        if not hasattr(other, "tolist"):
            raise InputError(f"a {type(other).__name__} cannot be written in a scenario")
        return other.tolist()

    return msgspec.json.decode(msgspec.json.encode(value, enc_hook=unwrap))


def _axes(grid: Mapping[str, Any]) -> dict[str, list[_Choice]]:
    """By title: a path's last key, unless two paths end alike."""
    ends = {key: key.replace(":", ".").rpartition(".")[2] for key in grid}
    counts = Counter(ends.values())
    axes = {}
    for key, given in grid.items():
        title = key if counts[ends[key]] > 1 or ends[key].isdecimal() else ends[key]
        with located(key):
            choices = _choices(key, title, given)
        if len(choices) == 1:
            choices.insert(0, _Choice(BASE, f"{title}={BASE}", []))
        axes[title] = choices
    if math.prod(map(len, axes.values())) > MOST_VARIANTS:
        raise InputError(f"the grid has over {MOST_VARIANTS:,} variants; take out some choices")
    return axes


def _choices(key: str, title: str, given: Any) -> list[_Choice]:
    if given and isinstance(given, list):
        changes = [Change.parse(key, value) for value in given]
        labels = [change.shown() or f"#{number}" for number, change in enumerate(changes, 1)]
        return [
            _Choice(label, f"{title}={label}", [change])
            for label, change in zip(labels, changes, strict=True)
        ]
    if not (given and isinstance(given, dict)) or not all(
        isinstance(each, dict | None) for each in given.values()
    ):
        raise InputError("give a list of values, or named choices such as `big: {PATH: VALUE}`")
    return [
        _Choice(label, label, [Change.parse(*change) for change in (paths or {}).items()])
        for label, paths in given.items()
    ]
