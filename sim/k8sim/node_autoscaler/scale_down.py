"""Removes nodes that have been unneeded for long enough. Mirrors scaledown/actuation."""

from collections.abc import Callable
from contextlib import suppress
from itertools import islice

from k8sim.api import Refused
from k8sim.engine import Process
from k8sim.kubectl.eviction_retries import EvictionRetries, Outcome
from k8sim.kubectl.watch import Watch
from k8sim.node_autoscaler.blockers import PREFIX, Blockers
from k8sim.node_autoscaler.cloud import Cloud
from k8sim.node_autoscaler.devices import Devices
from k8sim.node_autoscaler.model import AutoscalerConfig
from k8sim.node_autoscaler.observer import Observer, is_daemon
from k8sim.node_autoscaler.planner import Candidate, Planner
from k8sim.part import Duration
from k8sim.pools.nodes import DELETION_CANDIDATE, TO_BE_DELETED
from k8sim.scheduler import Scheduler
from k8sim_events.durations import LONGEST, SECOND, parse_duration
from k8sim_events.facts.node_autoscaler import ScaleDownFailed, ScaleDownStarted
from k8sim_events.facts.nodes import NodeCordoned, NodeTainted, NodeUncordoned, NodeUntainted
from k8sim_events.objects.node import Node
from k8sim_events.objects.placement import Taint
from k8sim_events.state import LivePod

_SOFT = Taint(DELETION_CANDIDATE, "PreferNoSchedule")
_HARD = Taint(TO_BE_DELETED, "NoSchedule")
_RETRY = 10 * SECOND
_HEADROOM = 30 * SECOND
"""How long past its grace a pod is waited for."""


class _Kept(Exception):
    """The node stays after all."""


class ScaleDown:
    def __init__(
        self,
        scheduler: Scheduler,
        config: AutoscalerConfig,
        cloud: Cloud,
        observer: Observer,
        devices: Devices,
        wake: Callable[[int], object],
    ) -> None:
        self._sim = sim = scheduler.sim
        self._api = scheduler.api
        self._config = config
        self._cloud = cloud
        self._observer = observer
        self._wake = wake
        self._blockers = Blockers(sim.state, self._api, config, devices)
        self.planner = Planner(scheduler, config, cloud, observer, self._blockers, devices)
        self._watch = Watch(sim)
        self._retries = EvictionRetries(sim, self._api, self._watch, _RETRY, stubborn=True)
        self._paused_until = -LONGEST
        self._softly_tainted: dict[str, None] = {}

    def pause(self, delay: Duration) -> None:
        self._paused_until = max(self._paused_until, self._sim.now + parse_duration(delay))

    def scan(self, cause: int) -> int:
        """Return when time alone could change the outcome."""
        planner, now = self.planner, self._sim.now
        for name in self._observer.touched:  # a dump may hold this taint
            if (node := self._sim.state.nodes.get(name)) and _taint_of(node, _SOFT):
                self._softly_tainted[name] = None
        planner.update(verify=any(map(self._may_go, planner.unneeded.values())))
        for candidate in sorted(planner.unneeded.values(), key=lambda each: not each.empty):
            if self._may_go(candidate):
                planner.begin_leaving(candidate)
                self._sim.process(self._remove(candidate))
        self._retaint(cause)
        ripening = (time for time in map(self._ripe_at, planner.unneeded.values()) if time > now)
        return min(planner.next_recheck(), min(ripening, default=LONGEST))

    def _ripe_at(self, candidate: Candidate) -> int:
        config, unready = self._config, candidate.node.name in self._observer.unready
        wait = config.scale_down_unready_time if unready else config.scale_down_unneeded_time
        return max(candidate.since + parse_duration(wait), self._paused_until)

    def _may_go(self, candidate: Candidate) -> bool:
        config, leaving = self._config, self.planner.leaving.values()
        return (
            self._ripe_at(candidate) <= self._sim.now
            and len(leaving) < config.max_scale_down_parallelism
            and (
                candidate.empty
                or sum(not each.empty for each in leaving) < config.max_drain_parallelism
            )
            and self.planner.spare(candidate.group) > 0
        )

    def _retaint(self, cause: int) -> None:
        """Steer new pods away from unneeded nodes. Each change wakes the next scan for the rest."""
        sim, planner, tainted = self._sim, self.planner, self._softly_tainted
        stale = [n for n in tainted if n not in planner.unneeded and n not in planner.leaving]
        fresh = [name for name in planner.unneeded if name not in tainted]
        changing = (name for name in stale + fresh if name in sim.state.nodes)
        for name in islice(changing, self._config.max_bulk_soft_taint_count):
            node = sim.state.nodes[name]
            if name in tainted:
                del tainted[name]
                self._untaint(node, _SOFT, cause)
            else:
                tainted[name] = None
                sim.emit(node.ref, NodeTainted(_SOFT), planner.unneeded[name].cause)
        for name in stale:
            if name not in sim.state.nodes:
                del tainted[name]

    def _remove(self, candidate: Candidate) -> Process:
        sim, config, node = self._sim, self._config, candidate.node
        started = ScaleDownStarted(candidate.group.name, len(self._movers(node)))
        cause = sim.emit(node.ref, started, candidate.cause)
        sim.emit(node.ref, NodeTainted(_HARD), cause)
        cordons = config.cordon_node_before_terminating and not node.spec.unschedulable
        if cordons:
            sim.emit(node.ref, NodeCordoned(), cause)
        yield sim.env.timeout(parse_duration(config.node_delete_delay_after_taint))
        failure = ""
        try:
            yield from self._drain(node, cause)
        except _Kept as kept:
            failure = str(kept)
        del self.planner.leaving[node.name]
        if sim.state.nodes.get(node.name) is not node:  # something else took it first
            self._wake(cause)
        elif failure:
            cause = sim.emit(node.ref, ScaleDownFailed(failure), cause)
            self.pause(config.scale_down_delay_after_failure)
            if cordons and node.spec.unschedulable:
                sim.emit(node.ref, NodeUncordoned(), cause)
            self._untaint(node, _HARD, cause)
        else:
            self._cloud.retire(node, cause)
            self.pause(config.scale_down_delay_after_delete)

    def _drain(self, node: Node, cause: int) -> Process:
        sim, config = self._sim, self._config
        residents = list(sim.state.pods_on(node.name).values())
        evicted = self._movers(node)
        usually = config.daemonset_eviction_for_empty_nodes
        if evicted:
            usually = config.daemonset_eviction_for_occupied_nodes
        for pod in filter(is_daemon, residents):
            if pod.annotations.get(f"{PREFIX}enable-ds-eviction", str(usually).lower()) == "true":
                with suppress(Refused):  # the log has the EvictionRefused
                    self._api.evict(pod, cause, self._grace(pod))
        if evicted:
            yield from self._evict_all(evicted, cause)
        deadline = sim.now + config.max_graceful_termination_sec * SECOND + _HEADROOM
        for pod in evicted:
            yield from self._await(pod, deadline)
            if not (pod.removed or pod.finished):
                raise _Kept(f"{pod.ref} had not stopped when its time was up")
        for pod in residents:
            if pod.terminating_since is not None and not is_daemon(pod):
                overdue = pod.terminating_since + pod.grace_seconds * SECOND + _HEADROOM
                yield from self._await(pod, min(deadline, overdue))

    def _evict_all(self, pods: list[LivePod], cause: int) -> Process:
        sim, patience = self._sim, self._config.max_pod_eviction_time
        give_up = sim.now + max(1, parse_duration(patience))  # each is tried at least once
        stuck: list[LivePod] = []

        def evict(pod: LivePod) -> Process:
            outcome = yield from self._retries.evict(pod, cause, self._grace(pod), give_up)
            if outcome is Outcome.TIMED_OUT and pod.active:
                stuck.append(pod)

        yield sim.env.all_of([sim.process(evict(pod)) for pod in pods])
        if stuck:
            raise _Kept(f"{min(stuck, key=pods.index).ref} could not be evicted in {patience}")

    def _await(self, pod: LivePod, deadline: int) -> Process:
        return self._watch.until(lambda: pod.removed or pod.finished, pod.ref, deadline)

    def _movers(self, node: Node) -> list[LivePod]:
        return list(filter(self._blockers.must_move, self._sim.state.pods_on(node.name).values()))

    def _grace(self, pod: LivePod) -> int:
        most = self._config.max_graceful_termination_sec
        return min(pod.spec.termination_grace_period_seconds, most)

    def _untaint(self, node: Node, like: Taint, cause: int) -> None:
        if taint := _taint_of(node, like):
            self._sim.emit(node.ref, NodeUntainted(taint), cause)


def _taint_of(node: Node, like: Taint) -> Taint | None:
    return next((taint for taint in node.spec.taints if taint.key == like.key), None)
