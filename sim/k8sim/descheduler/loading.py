"""Reads a DeschedulerPolicy, and names what in it is not simulated."""

from collections.abc import Callable
from typing import Any, TypeVar, get_args

from k8sim.descheduler.policy import (
    Balance,
    DefaultEvictor,
    Deschedule,
    DeschedulerConfig,
    Limits,
    Policy,
    Profile,
    WrittenPolicy,
    WrittenProfile,
)
from k8sim.manifests.conversion import convert_carefully
from k8sim.manifests.embedded import embedded_document
from k8sim_events.durations import SECOND, parse_duration
from k8sim_events.errors import InputError, located
from k8sim_events.objects.selectors import parse_selector
from k8sim_events.wording import did_you_mean

T = TypeVar("T")

_EVICTOR = DefaultEvictor.__name__
_STRATEGIES = {
    point: {kind.__name__: kind for kind in get_args(union)}
    for point, union in (("deschedule", Deschedule), ("balance", Balance))
}


def load_policy(
    config: DeschedulerConfig | None, read: Callable[[str], str], notices: list[str]
) -> Policy | None:
    if config is None:
        return None
    with located("descheduler"):
        interval = parse_duration(config.interval)
        if interval < SECOND:
            raise InputError("`interval` must be at least 1s")
        stated, source = embedded_document(config.policy, "policy.yaml", read)
        reader = _Reader(source, notices)
        written = reader.convert(stated, WrittenPolicy)
        parse_selector(written.node_selector)
        limits: dict[str, Any] = {name: getattr(written, name) for name in Limits.__struct_fields__}
        profiles = list(map(reader.profile, written.profiles))
    return Policy(interval=interval, profiles=profiles, **limits)


class _Reader:
    def __init__(self, source: str, notices: list[str]) -> None:
        self._source = source
        self._notices = notices

    def convert(self, value: object, kind: type[T], plugin: str = "") -> T:
        def unknown(path: str) -> None:
            self._mention(f"option {path}" + (f" of {plugin}" if plugin else ""))

        place = f"{self._source}: {plugin}" if plugin else self._source
        converted: T = convert_carefully(value, kind, place, unknown)
        return converted

    def profile(self, written: WrittenProfile) -> Profile:
        args = {each.name: each.args for each in written.plugin_config}
        evictor = self.convert(args.get(_EVICTOR, {}), DefaultEvictor, _EVICTOR)
        with located(f"{self._source}: {_EVICTOR}"):
            parse_selector(evictor.node_selector)
            parse_duration(evictor.min_pod_age)
        found: dict[str, list[Any]] = {point: [] for point in _STRATEGIES}
        for point, plugins in written.plugins.items():
            known = _STRATEGIES.get(point, {})
            for name in plugins.enabled:
                if name in known:
                    found[point].append(self.convert(args.get(name, {}), known[name], name))
                elif right := next((p for p, kinds in _STRATEGIES.items() if name in kinds), None):
                    raise InputError(
                        f"{self._source}: enable {name} under `{right}`, not `{point}`"
                    )
                elif name != _EVICTOR:
                    self._mention(f"plugin {name}", did_you_mean(name, known))
        if not any(found.values()):
            self._notices.append(
                f"The descheduler's profile {written.name!r} enables no simulated strategy."
            )
        return Profile(evictor, found["deschedule"], found["balance"])

    def _mention(self, what: str, hint: str = "") -> None:
        self._notices.append(
            f"The descheduler's {what} is not simulated, and has no effect{hint or '.'}"
        )
