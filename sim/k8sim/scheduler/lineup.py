"""Which plugins a configuration runs, at which points, in what order and with what arguments."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from k8sim.manifests.conversion import convert
from k8sim.scheduler.config import PluginSet, Point, ProfileConfig, SchedulerConfig
from k8sim.scheduler.plugin import Plugin, overrides
from k8sim.scheduler.plugins import DEFAULTS, WITHOUT_EFFECT, find, is_built_in, known_names
from k8sim_events.errors import InputError
from k8sim_events.wording import did_you_mean

HOOKS: dict[Point, tuple[str, ...]] = {
    "queueSort": ("queue_sort",),
    "preEnqueue": ("pre_enqueue",),
    "filter": ("pre_filter", "filter", "refusal"),
    "postFilter": ("post_filter",),
    "score": ("pre_score", "score"),
    "reserve": ("reserve", "unreserve"),
    "permit": ("permit",),
    "preBind": ("pre_bind",),
}


def parse_config(builtins: Any, source: str) -> SchedulerConfig:
    """Check a decoded KubeSchedulerConfiguration. Its plugins must be registered by now."""
    config = convert(builtins, SchedulerConfig, source)
    if config.pod_max_backoff_seconds < config.pod_initial_backoff_seconds:
        raise InputError(f"{source}: raise podMaxBackoffSeconds to podInitialBackoffSeconds")
    for name, uses in Counter(each.scheduler_name for each in config.profiles).items():
        if uses > 1:
            raise InputError(f"{source}: {uses} profiles are called {name!r}; rename all but one")
    sorters = {tuple(Lineup(each, source).at["queueSort"]) for each in config.profiles}
    if len(sorters) > 1:
        raise InputError(f"{source}: profiles share one queue; give them one queueSort plugin")
    # An extender's settings may hold a client key, and only its being there matters.
    config.extenders = tuple({} for _ in config.extenders)
    config.leader_election = None
    for profile in config.profiles:
        for entry in profile.plugin_config:
            kind = find(entry.name)
            if kind is None or (is_built_in(kind) and kind.Args is Plugin.Args):
                entry.args = {}  # nothing reads them, and they may hold a secret too
    return config


def notices(config: SchedulerConfig) -> Iterator[str]:
    """What in the configuration could change a result and is not simulated."""
    if config.extenders:
        yield "Scheduler extenders are not simulated: pods are placed as if there were none."
    for profile in config.profiles:
        for point, chosen in profile.plugins.items():
            if point not in (*HOOKS, "multiPoint") and chosen.disabled:
                yield f"Disabling scheduler plugins at {point} alone is not simulated."


class Lineup:
    """Mirrors mergePlugins and expandMultiPointPlugins."""

    def __init__(self, config: ProfileConfig, source: str) -> None:
        self._config = config
        self._where = f"{source}: profile {config.scheduler_name}"
        for chosen in config.plugins.values():
            for ref in chosen.enabled:
                self._require(ref.name)
        everywhere = self._kept(DEFAULTS, "multiPoint") | self._enabled("multiPoint")
        self.at = {point: self._expand(everywhere, point) for point in HOOKS}
        """For each point, the plugins' names in order, with their weights."""
        if len(self.at["queueSort"]) != 1:
            raise InputError(
                f"{self._where} needs exactly one queueSort plugin; "
                "to use your own, enable it and disable PrioritySort"
            )
        self.args = self._arguments()
        """For each plugin that runs."""

    def _require(self, name: str) -> None:
        if find(name) is None and name not in WITHOUT_EFFECT:
            fix = did_you_mean(name, known_names()) or "."
            raise InputError(
                f"{self._where}: there is no plugin {name!r}{fix} If it is yours, "
                "register it with k8sim.plugins.register, or install it with an entry point"
            )

    def _enabled(self, point: Point) -> dict[str, int]:
        chosen = self._config.plugins.get(point, PluginSet())
        return {ref.name: ref.weight or 1 for ref in chosen.enabled}

    def _kept(self, plugins: dict[str, int], point: Point) -> dict[str, int]:
        disabled = {ref.name for ref in self._config.plugins.get(point, PluginSet()).disabled}
        return {} if "*" in disabled else {k: v for k, v in plugins.items() if k not in disabled}

    def _expand(self, everywhere: dict[str, int], point: Point) -> dict[str, int]:
        inherited, enabled = self._kept(everywhere, point), self._enabled(point)
        moved_up = {name: weight for name, weight in enabled.items() if name in inherited}
        lineup = {}
        for name, weight in (moved_up | inherited | enabled).items():
            kind = find(name)
            if kind and overrides(kind, *HOOKS[point]):
                lineup[name] = weight
            elif kind and name in enabled and name not in DEFAULTS:
                raise InputError(
                    f"{self._where}: {name} is enabled at {point} but has no such hook; "
                    "enable it under multiPoint"
                )
        return lineup

    def _arguments(self) -> dict[str, Any]:
        given = {}
        for entry in self._config.plugin_config:
            self._require(entry.name)
            if entry.name in given:
                raise InputError(f"{self._where}: pluginConfig names {entry.name} twice; keep one")
            given[entry.name] = {
                key: value for key, value in entry.args.items() if key not in ("apiVersion", "kind")
            }
        running = dict.fromkeys(name for names in self.at.values() for name in names)
        return {
            name: convert(given.get(name, {}), kind.Args, f"{self._where}: args of {name}")
            for name in running
            if (kind := find(name))
        }
