"""Which groups may grow, and whether to act at all. Mirrors the clusterstate package."""

from collections import defaultdict
from dataclasses import dataclass

from k8sim.engine import Simulation
from k8sim.node_autoscaler.cloud import Cloud, Order
from k8sim.node_autoscaler.groups import Group
from k8sim.node_autoscaler.model import AutoscalerConfig
from k8sim.node_autoscaler.observer import Observer
from k8sim_events.durations import LONGEST, format_duration, parse_duration
from k8sim_events.facts.node_autoscaler import (
    AUTOSCALER,
    AutoscalerHalted,
    AutoscalerResumed,
    ScaleUpFailed,
)

BACKED_OFF = "in backoff after failed scale-up"


@dataclass
class _Backoff:
    length: int = 0
    until: int = -LONGEST
    reset_at: int = -LONGEST
    futile_until: int = -LONGEST
    """The first retry that could succeed. Those before it are made only if there is news."""
    failure: int = 0


class Health:
    def __init__(
        self, sim: Simulation, config: AutoscalerConfig, cloud: Cloud, observer: Observer
    ) -> None:
        self.halted = False
        self._sim = sim
        self._config = config
        self._cloud = cloud
        self._observer = observer
        self._patience = parse_duration(config.max_node_provision_time)
        self._backoffs: defaultdict[Group, _Backoff] = defaultdict(_Backoff)

    def assess(self) -> None:
        sim, unready = self._sim, self._observer.unready
        if self._too_many(len(unready), len(sim.state.nodes)) != self.halted:
            self.halted = not self.halted
            if self.halted:
                latest = next(reversed(unready.values()))[1]
                sim.emit(AUTOSCALER, AutoscalerHalted(len(unready), len(sim.state.nodes)), latest)
            else:
                sim.emit(AUTOSCALER, AutoscalerResumed(), self._observer.news)
        for group, orders in self._cloud.orders.items():
            if failed := [order for order in orders if self._deadline(order) <= sim.now]:
                for order in failed:
                    del orders[order]
                self._back_off(group, failed)

    def next_deadline(self) -> int:
        orders = (order for each in self._cloud.orders.values() for order in each)
        return min([*map(self._deadline, orders), self._cloud.next_replacement()])

    def upcoming(self, group: Group) -> int:
        """The nodes that pending pods may count on."""
        starting = sum(name in group.nodes for name in self._observer.starting)
        return starting + self._cloud.awaited(group, by=self._sim.now + self._patience)

    def hindrance(self, group: Group) -> str:
        """Why it may not grow now, in upstream's words; empty if it may."""
        if self._cloud.size(group) >= group.max:
            return "max node group size reached"
        if self.retry_at(group) > self._sim.now:
            return BACKED_OFF
        unready = sum(name in group.nodes for name in self._observer.unready)
        return "not ready for scale-up" if self._too_many(unready, len(group.nodes)) else ""

    def retry_at(self, group: Group) -> int:
        backoff = self._backoffs[group]
        quiet = self._observer.news < backoff.failure
        return backoff.futile_until if quiet else backoff.until

    def _deadline(self, order: Order) -> int:
        return order.placed_at + (0 if order.refused else self._patience)

    def _too_many(self, unready: int, nodes: int) -> bool:
        config = self._config
        return (
            unready > config.ok_total_unready_count
            and unready * 100 > config.max_total_unready_percentage * nodes
        )

    def _back_off(self, group: Group, failed: list[Order]) -> None:
        config, now, backoff = self._config, self._sim.now, self._backoffs[group]
        longest = parse_duration(config.max_node_group_backoff_duration)
        if now >= backoff.reset_at:
            backoff.length = parse_duration(config.initial_node_group_backoff_duration)
        elif now >= backoff.until:
            backoff.length = min(2 * backoff.length, longest)
        backoff.until = backoff.futile_until = last_failure = now + backoff.length
        if backoff.length >= longest:
            cycle = backoff.length + now - failed[0].placed_at
            # A request that goes unanswered succeeds if the machines come while it waits.
            wait = 0 if failed[0].refused else self._patience
            shortage = max(0, self._cloud.available_at(group) - backoff.until - wait)
            last_failure = backoff.futile_until = backoff.until + shortage + -shortage % cycle
        reset = parse_duration(config.node_group_backoff_reset_timeout)
        backoff.reset_at = last_failure - backoff.length + reset
        reason = "out of stock"
        if not failed[0].refused:
            reason = f"they had not joined after {format_duration(self._patience)}"
            reason += f", as zone {group.zone} is down" * self._cloud.in_outage(group)
        told = ScaleUpFailed(len(failed), reason, backoff.length)
        backoff.failure = self._sim.emit(group.ref, told, failed[0].cause)
