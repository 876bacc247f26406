"""Merging JSON objects as `kubectl apply` and `kubectl patch` do."""

from typing import Any

from k8sim.manifests.last_applied import MERGE_KEYS
from k8sim_events.errors import InputError

_UNIONS = ("strategy", "volumes")
"""Their members exclude each other, so a change keeps only those that the file has."""


def three_way(last: Any, new: Any, live: Any, field: str = "") -> Any:
    """`live` with what `new` states, and without what `last` stated and `new` does not.

    Mirrors strategicpatch.CreateThreeWayMergePatch followed by the patch itself.
    """
    if isinstance(new, dict) and isinstance(live, dict):
        last = last if isinstance(last, dict) else {}
        merged = {key: value for key, value in live.items() if key in new or key not in last}
        for key, value in new.items():
            merged[key] = three_way(last.get(key), value, live.get(key), key)
        if field in _UNIONS and merged != live:
            return {key: merged[key] for key in new}
        return merged
    if field in MERGE_KEYS and isinstance(new, list) and isinstance(live, list):
        before, wanted, present = (_by_key(items or [], field) for items in (last, new, live))
        kept = {key: item for key, item in present.items() if key in wanted or key not in before}
        for key, item in wanted.items():
            kept[key] = three_way(before.get(key), item, present.get(key), field)
        return _in_order(kept, wanted, len(present))
    return new


def merge_patch(live: Any, patch: Any, *, strategic: bool, field: str = "") -> Any:
    """RFC 7386; or with `strategic`, Kubernetes' extension of it to lists and directives."""
    if strategic and field in MERGE_KEYS and isinstance(patch, list):
        return _merge_items(live if isinstance(live, list) else [], patch, field)
    if not isinstance(patch, dict):
        return patch
    directive = patch.get("$patch") if strategic else None
    if directive == "delete":
        return {}
    if directive not in (None, "merge", "replace"):
        raise InputError("$patch takes merge, replace or delete")
    merged = dict(live) if isinstance(live, dict) and directive != "replace" else {}
    for key, value in patch.items():
        if strategic and key.startswith("$"):
            continue
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = merge_patch(merged.get(key), value, strategic=strategic, field=key)
    if strategic and isinstance(retained := patch.get("$retainKeys"), list):
        return {key: value for key, value in merged.items() if key in retained}
    return merged


def _merge_items(live: list[Any], patch: list[Any], field: str) -> list[Any]:
    if {"$patch": "replace"} in patch:
        return [item for item in patch if item != {"$patch": "replace"}]
    present, wanted = _by_key(live, field), _by_key(patch, field)
    before = set(present)
    for key, item in wanted.items():
        if item.get("$patch") == "delete":
            present.pop(key, None)
        else:
            present[key] = merge_patch(present.get(key), item, strategic=True)
    return _in_order(present, wanted, len(before & present.keys()))


def _by_key(items: list[Any], field: str) -> dict[tuple[str, int], Any]:
    """A key can repeat, as a port does for TCP and UDP, so each is numbered."""
    names = MERGE_KEYS[field]
    keyed: dict[tuple[str, int], Any] = {}
    for item in items:
        if not isinstance(item, dict) or not any(name in item for name in names):
            raise InputError(f"an item of {field} does not contain declared merge key: {names[0]}")
        key, count = str(next(item[name] for name in names if name in item)), 0
        while (key, count) in keyed:
            count += 1
        keyed[key, count] = item
    return keyed


def _in_order(merged: dict[Any, Any], wanted: dict[Any, Any], length: int) -> list[Any]:
    """`wanted` in its order. Each other item goes before the first that followed it, or last.

    Only the first `length` have a place in the live list. In an apply, as upstream, new items
    take up the places of deleted ones.
    """
    place = {key: index for index, key in enumerate(merged) if index < length}
    others = [key for key in merged if key not in wanted]
    order = []
    for key in filter(merged.__contains__, wanted):
        while others and place[others[0]] < place.get(key, -1):
            order.append(others.pop(0))
        order.append(key)
    return [merged[key] for key in order + others]
