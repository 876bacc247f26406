"""One scan of Cluster Autoscaler, made only when its outcome could differ. Mirrors RunOnce."""

from collections.abc import Sequence

from k8sim.engine.rounds import Rounds
from k8sim.faults import Faults
from k8sim.kubectl.watch import Lull
from k8sim.node_autoscaler.cloud import Cloud
from k8sim.node_autoscaler.devices import Devices
from k8sim.node_autoscaler.groups import Group
from k8sim.node_autoscaler.health import Health
from k8sim.node_autoscaler.model import AutoscalerConfig
from k8sim.node_autoscaler.observer import Observer
from k8sim.node_autoscaler.scale_down import ScaleDown
from k8sim.node_autoscaler.scale_up import ScaleUp
from k8sim.scheduler import Scheduler
from k8sim_events.durations import LONGEST, parse_duration
from k8sim_events.facts.run import ClockStarted


class NodeAutoscaler:
    def __init__(
        self,
        scheduler: Scheduler,
        faults: Faults,
        config: AutoscalerConfig,
        groups: Sequence[Group],
    ) -> None:
        self._sim = sim = scheduler.sim
        self._config = config
        self._rounds = Rounds(
            sim, "node-autoscaler", parse_duration(config.scan_interval), self._scan
        )
        self._cloud = cloud = Cloud(sim, scheduler.api, faults, groups)
        self._observer = observer = Observer(
            sim, config.expendable_pods_priority_cutoff, self._wake
        )
        self._health = Health(sim, config, cloud, observer)
        devices = Devices(scheduler)
        self._up = ScaleUp(scheduler, config, cloud, observer, self._health, devices)
        self._down = ScaleDown(scheduler, config, cloud, observer, devices, self._wake)
        enforced = config.enforce_node_group_min_size
        self._peaks = {group: group.min if enforced else len(group.founders) for group in groups}
        self._sizing = False
        sim.on(ClockStarted, lambda *_: self._wake(observer.news))

    def _wake(self, cause: int) -> None:
        if not self._sim.settling:
            self._rounds.wake(cause)
        elif not self._sizing:
            self._sizing = True
            Lull(self._sim.env).callbacks.append(lambda _: self._size_starting_cluster(cause))

    def _size_starting_cluster(self, cause: int) -> None:
        self._sizing = False
        self._health.assess()
        self._keep_minimums(cause)
        if not self._health.halted and self._up.scan():
            self._wake(cause)

    def _scan(self, cause: int) -> None:
        config, now = self._config, self._sim.now
        self._health.assess()
        due = [self._repair(), self._keep_minimums(cause)]
        if self._health.halted:
            self._down.planner.start_over()
        elif self._up.scan():
            self._down.pause(config.scale_down_delay_after_add)
            due.append(now)
        else:
            due.append(self._up.due)
            if config.scale_down_enabled:
                due.append(self._down.scan(cause))
        if (time := min(*due, self._health.next_deadline())) < LONGEST:
            self._rounds.wake(cause, time)

    # The next two are the cloud's doing, and so go on while the autoscaler is halted.

    def _repair(self) -> int:
        """Replace nodes that have long been dead; return when the next will have been."""
        due = LONGEST
        for name, (since, cause) in list(self._observer.unready.items()):
            group = self._cloud.group_of.get(name)
            if group is None or group.scaling.repair_after is None:
                continue
            time = since + parse_duration(group.scaling.repair_after)
            if time > self._sim.now:
                due = min(due, time)
            elif name not in self._down.planner.leaving:
                cause = self._cloud.retire(group.nodes[name], cause, repair=True)
                self._cloud.grow(group, 1, f"to replace {name}", cause)
        return due

    def _keep_minimums(self, cause: int) -> int:
        """A group that has had its minimum keeps it; return when to try again."""
        due = LONGEST
        for group, peak in self._peaks.items():
            self._peaks[group] = peak = max(peak, len(group.nodes))
            lacking = min(peak, group.min) - self._cloud.size(group)
            if lacking > 0 and (time := self._health.retry_at(group)) > self._sim.now:
                due = min(due, time)
            elif lacking > 0:
                loss = self._cloud.losses.get(group, cause)
                self._cloud.grow(group, lacking, "to keep its minimum", loss)
        return due
