"""What can be found wrong with a fault before the run."""

import re

from msgspec import to_builtins

from k8sim.faults.model import NODE_KINDS, POD_KINDS, Fail, Fault
from k8sim.faults.times import mean_of
from k8sim_events.durations import SECOND, parse_duration
from k8sim_events.errors import InputError
from k8sim_events.objects.quantity import amount
from k8sim_events.objects.selectors import parse_selector

_HELD = ("power", "partition", "not-ready", "memory-hog", "hang", "control-plane")
LASTING_KINDS = (*_HELD, "reclaim", "image-pull")
_KINDS_BY_KEY = {
    "nodes": NODE_KINDS,
    "pods": POD_KINDS,
    "namespace": POD_KINDS,
    "selector": NODE_KINDS + POD_KINDS,
    "together": NODE_KINDS + POD_KINDS,
    "count": NODE_KINDS + POD_KINDS,
    "for": LASTING_KINDS,
    "flap": _HELD,
    "notice": ("reclaim",),
    "drain": ("reclaim",),
    "exit-code": ("crash",),
    "memory": ("memory-hog",),
    "image": ("image-pull",),
}
_REQUIRED = {"memory-hog": ("memory", "4Gi"), "image-pull": ("image", "shop/*")}


def check_fail(fail: Fail, *, in_loop: bool = False) -> None:
    """In a loop over nodes, a fault of nodes needs no target."""
    stated = to_builtins(fail)
    for key, kinds in _KINDS_BY_KEY.items():
        if key in stated and fail.kind not in kinds:
            raise InputError(
                f"`{key}` goes with the kinds {', '.join(kinds)}, not with {fail.kind}"
            )
    if (required := _REQUIRED.get(fail.kind)) and required[0] not in stated:
        raise InputError(f"{fail.kind} needs its `{required[0]}`, such as {required[1]}")
    targets = bool(fail.nodes or fail.pods) + (fail.selector is not None)
    if fail.kind in NODE_KINDS and (targets > 1 or not (targets or in_loop)):
        raise InputError("say which nodes fail, with either `nodes: [n1]` or `selector: pool=spot`")
    if fail.kind in POD_KINDS and targets != 1:
        raise InputError("say which pods, with either `pods: [db-0]` or `selector: app=web`")
    parse_selector(fail.selector or "")
    for duration in (fail.duration, fail.notice):
        parse_duration(0 if duration is None else duration)
    if isinstance(fail.count, str):
        written = re.fullmatch(r"([0-9]{1,3}(\.[0-9]{1,9})?)%", fail.count)
        if not written or not 0 < float(written[1]) <= 100:
            raise InputError(f"`count` is {fail.count!r}; write a number, or a share such as 30%")
    if fail.memory is not None and amount("memory", fail.memory) <= 0:
        raise InputError("`memory` must be more than 0")
    if fail.flap and min(mean_of(fail.flap.down), mean_of(fail.flap.up)) < SECOND:
        raise InputError("the `down` and `up` of `flap` must be at least 1s")


def check_fault(fault: Fault) -> None:
    kind = fault.fail.kind
    check_fail(fault.fail)
    if fault.fail.duration is not None:
        raise InputError("`mttr` says how long a random fault lasts; remove `for`")
    if fault.mtbf is None:
        raise InputError("say how often it strikes, with `mtbf: 10d` or a `trace`")
    if mean_of(fault.mtbf) < SECOND:
        raise InputError("`mtbf` must be at least 1s")
    if fault.mttr is not None:
        mean_of(fault.mttr)
        if kind not in LASTING_KINDS:
            raise InputError(f"a {kind} is over at once; remove `mttr`")
    elif kind in LASTING_KINDS and kind != "reclaim":
        cured = "; for hangs that only a restart cures, give `hangs-after` under `pods:`"
        raise InputError("say how long it lasts, with `mttr: 1h`" + cured * (kind == "hang"))
    if fault.until is not None:
        parse_duration(fault.until)
