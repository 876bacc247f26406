"""One profile's plugins, and what they compile for each form of pod."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

from k8sim.scheduler.config import Point, ProfileConfig
from k8sim.scheduler.filtering import Filters
from k8sim.scheduler.guard import guarded
from k8sim.scheduler.lineup import Lineup
from k8sim.scheduler.plugin import Plugin, Scorer, overrides
from k8sim.scheduler.plugins import find
from k8sim.scheduler.plugins.node_resources_fit import NodeResourcesFit
from k8sim.scheduler.pods import PodInfo
from k8sim_events.objects.quantity import Amounts

if TYPE_CHECKING:
    from k8sim.scheduler.scheduler import Scheduler

_MOST_COMPILED = 4096


class Compiled:
    """The filters and scorers for all pods of one form, whatever they request."""

    __slots__ = ("filters", "scorers", "share_examined", "variants")

    def __init__(
        self, filters: Filters, scorers: list[tuple[str, Scorer, int]], variants: Hashable
    ) -> None:
        self.filters = filters
        self.scorers = scorers
        """The plugin's name, its scorer and its weight."""
        self.variants = variants
        self.share_examined = 1.0
        """How many nodes were examined of late for each that was wanted."""


class Profile:
    def __init__(self, scheduler: "Scheduler", config: ProfileConfig, percentage: int) -> None:
        own = config.percentage_of_nodes_to_score
        self.percentage = percentage if own is None else own
        lineup = Lineup(config, "the scheduler's configuration")
        self.plugins = {
            name: guarded(kind)(scheduler, args)
            for name, args in lineup.args.items()
            if (kind := find(name))
        }
        self.at: dict[Point, list[Plugin]] = {
            point: [self.plugins[name] for name in names] for point, names in lineup.at.items()
        }
        self.fit = next((p for p in self.at["filter"] if isinstance(p, NodeResourcesFit)), None)
        self.keepers = self._having("placed", "lifted")
        self.told_of_failures = self._having("failed")
        self._weights = lineup.at["score"]
        self._varying = self._having("variant")
        self._cache = scheduler.cache
        self._compiled: dict[Hashable, Compiled] = {}
        self._epoch = 0

    def compile(self, pod: PodInfo) -> Compiled:
        """The result is good until the next call."""
        cache = self._cache
        if self._epoch != cache.epoch:
            self._epoch = cache.epoch
            self._compiled.clear()
        variants = tuple([plugin.variant(pod) for plugin in self._varying])
        compiled = self._compiled.get((pod.form, variants))
        if compiled is None:
            if cache.census.overgrown:
                cache.recount()
            if len(self._compiled) >= _MOST_COMPILED:
                self._compiled.clear()
            compiled = self._compiled[pod.form, variants] = self._compile(pod, variants)
        return compiled

    def needs(self, pod: PodInfo) -> Amounts:
        """The resources without which no node will take the pod."""
        return self.fit.checked(pod) if self.fit else {}

    def lets_preempt(self, pod: PodInfo) -> bool:
        return "DefaultPreemption" in self.plugins and pod.spec.preemption_policy != "Never"

    def gate_for(self, pod: PodInfo) -> Plugin | None:
        """The plugin that keeps the pod out of the queue, if any does."""
        for plugin in self.at["preEnqueue"]:
            if not plugin.pre_enqueue(pod):
                return plugin
        return None

    def _compile(self, pod: PodInfo, variants: Hashable) -> Compiled:
        filters = {
            plugin: made
            for plugin in self.at["filter"]
            if (made := plugin.pre_filter(pod)) is not None
        }
        scorers = [
            (name, scorer, weight)
            for name, weight in self._weights.items()
            if (scorer := self.plugins[name].pre_score(pod)) is not None
        ]
        keepers = [plugin for plugin in self.keepers if plugin in filters]
        return Compiled(Filters(self._cache, filters, keepers), scorers, variants)

    def _having(self, *hooks: str) -> list[Plugin]:
        return [plugin for plugin in self.plugins.values() if overrides(type(plugin), *hooks)]
