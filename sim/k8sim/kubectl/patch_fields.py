"""Checking a patch's fields before the run.

kubectl only warns of an unknown field. Here it is refused, as no rule of redaction would know
whether it holds a secret. No message quotes a value.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

from msgspec import inspect

from k8sim.manifests.conversion import describe, fields_of
from k8sim.manifests.pod_forms import StrictPodSpec
from k8sim_events.errors import InputError
from k8sim_events.objects.kinds import KINDS
from k8sim_events.objects.pod import PodSpec
from k8sim_events.wording import did_you_mean

Path: TypeAlias = tuple[str, ...]

_ITEM = "0"
_COMPOUND = (inspect.StructType, inspect.CollectionType, inspect.DictType)


def check_fields(value: Any, path: Path, kinds: Sequence[str]) -> None:
    """Whether `value` can stand at `path` in one of `kinds`; in any kind, if there are none."""
    types = [describe(KINDS[kind]) for kind in kinds or KINDS]
    for depth, key in enumerate(path):
        types = _below(types, key, path[:depth])
    _check(value, path, types)


def _check(value: Any, path: Path, types: list[inspect.Type]) -> None:
    if isinstance(value, dict):
        for key, item in value.items():
            if key not in ("$patch", "$retainKeys") and not key.startswith("$setElementOrder/"):
                _check(item, (*path, key), _below(types, key, path))
    elif isinstance(value, list):
        for item in value:
            _check(item, (*path, _ITEM), _below(types, _ITEM, path))
    elif value is not None and all(isinstance(kind, _COMPOUND) for kind in types):
        raise InputError(f"the patch has a single value at {_shown(path)}, which takes several")


def _below(types: list[inspect.Type], key: str, path: Path) -> list[inspect.Type]:
    """What the member `key` of one of `types` can be."""
    found: list[inspect.Type] = []
    names: list[str] = []
    for kind in types:
        if isinstance(kind, inspect.StructType):
            fields = fields_of(StrictPodSpec if kind.cls is PodSpec else kind.cls)
            names += fields
            found += [fields[key]] if key in fields else []
            if key == kind.tag_field or (not found and not kind.forbid_unknown_fields):
                found.append(inspect.AnyType())
        elif isinstance(kind, inspect.DictType):
            found.append(kind.value_type)
        elif isinstance(kind, inspect.CollectionType) and (key.isdecimal() or key == "-"):
            found.append(kind.item_type)
        elif isinstance(kind, inspect.AnyType | inspect.RawType):
            found.append(kind)
    if not found and (key == _ITEM or not names):
        raise InputError(f"the patch has a value of the wrong form at {_shown(path)}")
    if not found:
        raise InputError(
            f"the patch has an unknown field {_shown((*path, key))}{did_you_mean(key, names)}"
        )
    unions = (kind.types if isinstance(kind, inspect.UnionType) else (kind,) for kind in found)
    return [kind for union in unions for kind in union if not isinstance(kind, inspect.NoneType)]


def _shown(path: Path) -> str:
    """YAML takes `name:value`, without its space, for a key."""
    keys = ("[]" if key == _ITEM else "." + key.split(":")[0].split("=")[0] for key in path)
    return "".join(keys).removeprefix(".") or "its top"
