"""Which objects a command line means."""

import re
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple

from k8sim_events.errors import InputError
from k8sim_events.objects.groups import in_group
from k8sim_events.objects.kinds import KINDS, Manifest, find_kind
from k8sim_events.objects.meta import make_ref, split_ref
from k8sim_events.objects.pod import Pod
from k8sim_events.objects.quantity import millis
from k8sim_events.objects.selectors import parse_selector
from k8sim_events.state import Record, State
from k8sim_events.views.field_selector import FieldSelector
from k8sim_events.views.jsonpath import JsonPath, as_text
from k8sim_events.views.manifests import as_json
from k8sim_events.wording import did_you_mean

_ALL = ("pods", "rc", "svc", "ds", "deploy", "rs", "sts", "cronjobs", "jobs")
_MOST_COMPARED = 2000


class Target(NamedTuple):
    kind: type[Manifest]
    name: str = ""
    """Empty for every object of the kind."""


def kind_named(spelling: str) -> type[Manifest]:
    if kind := find_kind(spelling):
        return kind
    known = sorted(kind.plural for kind in KINDS.values())
    hint = did_you_mean(spelling, known, cutoff=0.75, show=str)
    hint = hint or f"; these are: {', '.join(known)}"
    raise InputError(f"{spelling!r} is not a kind that is simulated{hint}")


def parse_targets(words: Sequence[str]) -> list[Target]:
    """Read `pods,nodes`, `all`, `pods a b` or `pod/a deploy/b`."""
    if not words:
        raise InputError("say what to look at, as in pods, deploy,rs or node/n1")
    if not any("/" in word for word in words):
        spellings = [each for s in words[0].split(",") for each in (_ALL if s == "all" else [s])]
        kinds = dict.fromkeys(map(kind_named, spellings))
        return [Target(kind, name) for kind in kinds for name in words[1:] or [""]]
    parts = [word.split("/") for word in words]
    if not all(len(each) == 2 and all(each) for each in parts):
        raise InputError(f"{' '.join(words)!r}: write either TYPE NAME... or TYPE/NAME...")
    return [Target(kind_named(kind), name) for kind, name in parts]


def select(
    state: State,
    targets: Sequence[Target],
    namespace: str | None,
    selector: str = "",
    field_selector: str = "",
    *,
    by_prefix: bool = False,
) -> list[Record]:
    """In the API server's order. A `namespace` of None stands for all of them."""
    if not isinstance(selector, str):
        raise InputError('give the selector as text, as in "app=web,tier!=cache"')
    labels = parse_selector(selector)
    found: list[Record] = []
    for kind, name in targets:
        fields = FieldSelector(kind.__name__, field_selector)
        everything: Collection[Record] = state.pods.values() if kind is Pod else state.all(kind)
        within = namespace if kind.namespaced else None
        nearby = [record for record in everything if within in (None, record.namespace)]
        records = [record for record in nearby if name in ("", record.name)]
        if by_prefix and not records:
            records = [record for record in nearby if record.name.startswith(name)]
        if name and not records:
            raise not_found(kind.__name__, name, within, [record.ref for record in everything])
        records.sort(key=lambda record: record.ref)
        found += [r for r in records if labels.matches(r.labels) and fields.matches(state, r)]
    return found


def not_found(kind: str, name: str, namespace: str | None, refs: Collection[str]) -> InputError:
    """The error for a name that is not among `refs`, with the likeliest way out."""
    known = [split_ref(ref)[1:] for ref in refs]
    message = f'{kind.lower()} "{name}" not found' + (f" in {namespace}" if namespace else "")
    if spaces := sorted({space for space, each in known if each == name}):
        return InputError(f"{message}; it is in {', '.join(spaces)}: add -n {spaces[0]}")
    names = sorted({each for _, each in known})
    near = [each for each in names if each.startswith(name)][:3]
    alike = sorted(names, key=lambda each: each[:3] != name[:3])[:_MOST_COMPARED]
    near = near or get_close_matches(name, alike, 3)
    return InputError(message + (f"; did you mean {' or '.join(near)}?" if near else ""))


def sorted_by(state: State, records: Sequence[Record], path: str) -> list[Record]:
    """As `--sort-by`: numbers and quantities by size, text in natural order, missing ones first."""
    finder = JsonPath(path)
    values = [finder.find(as_json(state, record))[:1] for record in records]
    if records and not any(values):
        raise InputError(f"none of the objects has a field at {path!r} to sort by")
    keys = [_rank(value[0]) if value else () for value in values]
    return [records[index] for index in sorted(range(len(records)), key=keys.__getitem__)]


def _rank(value: object) -> tuple[Any, ...]:
    text = as_text(value)
    try:
        return 0, millis(text)
    except InputError:
        pieces = re.split(r"([0-9]{1,18})", text)
        return 1, [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def short_ref(ref: str) -> str:
    """A ref as kubectl's messages and `k8sim why` write it: `pod/web-0`."""
    kind, _, name = split_ref(ref)
    return make_ref(kind.lower(), "", name)


def qualified_name(kind: str, name: str) -> str:
    """As `-o name` writes it: `deployment.apps/web`."""
    return f"{in_group(kind, kind.lower()) if kind in KINDS else kind.lower()}/{name}"
