"""Makes a plugin that is not one of Kubernetes' own safe to run.

Its mistakes are told in its own terms, and no cache relies on a promise that it never made.
"""

import traceback
from collections.abc import Callable, Hashable
from functools import partial, wraps
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from k8sim.scheduler.arrays import Array, Rows, highest, lowest
from k8sim.scheduler.plugin import Filter, Plugin, Remedy, Wait, overrides
from k8sim.scheduler.plugins import is_built_in
from k8sim.scheduler.pods import PodInfo
from k8sim_events.errors import InputError

Check = Callable[..., Any]
"""Takes a hook's answer and its arguments, and returns the answer as the scheduler needs it."""

_SCHEDULER = Path(__file__).parent


class PluginError(InputError):
    """A plugin raised, or answered what its hook may not."""


class _WrongAnswer(Exception):
    def __init__(self, answer: Any, wanted: str) -> None:
        if isinstance(answer, np.ndarray):
            shown = f"an array of {answer.dtype} with shape {answer.shape}"
        else:
            shown = f"{answer!r:.60}"
        super().__init__(f"returned {shown}; return {wanted}")


def guarded(kind: type[Plugin]) -> type[Plugin]:
    """A subclass of the same name whose hooks are checked."""
    if is_built_in(kind):
        return kind
    name = kind.__name__
    checks = _FILTER_HOOKS | _PLUGIN_HOOKS
    checks["queue_sort"] = partial(_sort_key, set())
    checks["pre_filter"] = partial(_made_filter, name)
    checks["pre_score"] = partial(_made_scorer, name)
    body: dict[str, Any] = {
        hook: _watched(name, hook, getattr(kind, hook), check)
        for hook, check in checks.items()
        if overrides(kind, hook)
    }
    if overrides(kind, "pre_filter", "pre_score") and not overrides(kind, "variant"):
        body["variant"] = _this_attempt
    return type(name, (kind,), body | {"__module__": kind.__module__})


def _this_attempt(plugin: Plugin, pod: PodInfo) -> Hashable:
    """Without a `variant`, nothing says what the plugin reads, so nothing is shared."""
    return pod.live.ref, plugin.sim.seq, plugin.sim.now, plugin.cache.changes


def _watched(plugin: str, hook: str, call: Callable[..., Any], check: Check | None) -> Any:
    @wraps(call)
    def watched(*args: Any, **options: Any) -> Any:
        try:
            answer = call(*args, **options)
            return check(answer, *args, *options.values()) if check else answer
        except PluginError:
            raise
        except Exception as error:
            pod = next((f" for {a.live.ref}" for a in args if isinstance(a, PodInfo)), "")
            raise PluginError(f"plugin {plugin}: {hook}(){pod} {_told(error)}") from error

    return watched


def _told(error: Exception) -> str:
    if isinstance(error, _WrongAnswer):
        return str(error)
    if isinstance(error, InputError):
        return f"says: {error}"
    frames = traceback.extract_tb(error.__traceback__)
    theirs = next((f for f in frames if not Path(f.filename).is_relative_to(_SCHEDULER)), None)
    place = f" ({Path(theirs.filename).name}, line {theirs.lineno})" if theirs else ""
    return f"raised {type(error).__name__}: {error}{place}"


def _one_each(answer: Any, rows: Rows, kinds: str, wanted: str) -> Array:
    values = np.asarray(answer)
    if values.shape not in ((), rows.shape) or (values.dtype.kind not in kinds and len(rows)):
        raise _WrongAnswer(answer, f"{wanted} for each of the {len(rows)} rows")
    return values if values.ndim else np.full(len(rows), values)


def _mask(answer: Any, *args: Any) -> Array | None:
    if answer is None:
        return None
    return _one_each(answer, args[-1], "b", "True or False").astype(bool, copy=False)


def _scores(answer: Any, *args: Any) -> Array:
    scores = _one_each(answer, args[-1], "iuf", "a number from 0 to 100")
    if len(scores):
        for extreme in (lowest(scores), highest(scores)):  # either is NaN if any is
            if not 0 <= extreme <= 100:
                raise _WrongAnswer(extreme, "scores from 0 to 100")
    # A narrow type would overflow once it is weighted.
    return scores.astype(float if scores.dtype.kind == "f" else np.int64, copy=False)


def _sort_key(lengths: set[int], answer: Any, *_: Any) -> tuple[Any, ...]:
    key = answer if isinstance(answer, tuple) else (answer,)
    if not all(isinstance(each, Real | np.bool_) and each == each for each in key):
        raise _WrongAnswer(answer, "a number, or a tuple of numbers")
    lengths.add(len(key))
    if len(lengths) > 1:
        raise _WrongAnswer(answer, "as many numbers for every pod")
    return key


def _made_filter(plugin: str, made: Any, *_: Any) -> Filter | None:
    if made is None or isinstance(made, Plugin):
        return made
    if not isinstance(made, Filter):
        raise _WrongAnswer(made, "self, another Filter, or None")
    for hook, check in _FILTER_HOOKS.items():
        if hook not in vars(made):
            setattr(made, hook, _watched(plugin, hook, getattr(made, hook), check))
    return made


def _made_scorer(plugin: str, made: Any, *_: Any) -> Any:
    if made is not None and not callable(made):
        raise _WrongAnswer(made, "a function of (pod, rows), or None")
    return made and _watched(plugin, "score", made, _scores)


def _one_of(allowed: Any, wanted: str) -> Check:
    def check(answer: Any, *_: Any) -> Any:
        if not isinstance(answer, allowed):
            raise _WrongAnswer(answer, wanted)
        return answer

    return check


def _permit(answer: Any, *_: Any) -> Any:
    if isinstance(answer, Wait):
        return Wait(int(answer.timeout_us))
    return _one_of(str | None, "None to allow the pod, a reason as text, or a Wait")(answer)


def _variant(answer: Any, *_: Any) -> Any:
    hash(answer)
    return answer


_reason = _one_of(str | None, "None to accept the pod, or a reason as text")
_FILTER_HOOKS: dict[str, Check | None] = {
    "filter": _mask,
    "rejections": lambda answer, *_: iter(list(answer)),
    "refusal": _reason,
    "watches": None,
    "likeness": None,
    "pivots": None,
    "barring_label": None,
    "wakes": None,
}
_PLUGIN_HOOKS: dict[str, Check | None] = {
    "score": _scores,
    "reserve": _reason,
    "permit": _permit,
    "variant": _variant,
    "pre_enqueue": _one_of(bool | np.bool_, "True or False"),
    "post_filter": _one_of(Remedy, "a Remedy"),
    **dict.fromkeys(("__init__", "setup", "unreserve", "pre_bind", "failed", "placed", "lifted")),
}
