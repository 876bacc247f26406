"""Coscheduling: members hold their room at Permit until enough of them have some.

As in kubernetes-sigs/scheduler-plugins, a gang lets go of all its room when too many members fit
nowhere, or when one has waited too long. Upstream then retries on a clock; here a gang rests
until something happens that could help it.
"""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any

from msgspec import Meta

from k8sim.gang.groups import Gang, Lack, group_name, needs_of
from k8sim.gang.room import least_requests, places_for, shortage
from k8sim.plugins import MINUTE, SECOND, Filter, Plugin, PodInfo, Wait
from k8sim_events.facts import Event, nodes, objects, pods
from k8sim_events.objects.meta import Model
from k8sim_events.objects.pod_group import PodGroup
from k8sim_events.state import LivePod

_LONGEST_WAIT = 15 * MINUTE
_GOING = (pods.PodTerminating, pods.PodFinished, pods.PodRemoved)
_EDITS = (objects.ObjectCreated, objects.Reconfigured, objects.Relabelled)
_NODE_CHANGES = (
    *(nodes.NodeJoined, nodes.NodeDeleted, nodes.NodeResized),
    *(nodes.NodeUntainted, nodes.NodeUncordoned),
)


class CoschedulingArgs(Model):
    permit_waiting_time_seconds: Annotated[int, Meta(gt=0)] = 60
    pod_group_backoff_seconds: Annotated[int, Meta(ge=0)] = 0


class Coscheduling(Plugin):
    Args = CoschedulingArgs
    calls_back = True

    def setup(self) -> None:
        self._gangs: dict[tuple[str, str], Gang] = {}
        self._gang_of: dict[str, Gang] = {}
        self._holding: dict[Gang, int] = {}
        """Gangs with members that wait, and when the first times out."""
        self._resting: dict[Gang, None] = {}
        self._hindered: dict[Gang, None] = {}
        """Those that gave up while another held room."""
        self._backing_off: set[Gang] = set()
        self.sim.on((pods.PodCreated, pods.PodRespecified), self._pod_changed)
        self.sim.on(objects.Relabelled, self._pod_changed, kind="Pod")
        self.sim.on((pods.PodBound, *_GOING), self._pod_moved)
        self.sim.on((*_EDITS, *_NODE_CHANGES), self._object_changed)

    def queue_sort(self, pod: PodInfo) -> tuple[float, ...]:
        """Members stay together, so that two gangs seldom hold room at once."""
        gang = self._gang_of.get(pod.live.ref)
        return -pod.priority, gang.born if gang else pod.live.born, pod.live.born

    def variant(self, pod: PodInfo) -> None:
        """Labels are part of a pod's form."""

    def pre_filter(self, pod: PodInfo) -> Filter | None:
        return self if group_name(pod.live) else None

    def refusal(self, pod: PodInfo) -> str:
        gang = self._gang_of.get(pod.live.ref)
        if gang is None:
            return ""
        needs = needs_of(pod.live, self.sim.state)
        if needs is None:
            return f"PodGroup {gang.name} does not exist"
        if len(gang.placed) >= needs.min_member:
            return ""
        if len(gang.members) < needs.min_member:
            return f"pod group {gang.name} has fewer than its {needs.min_member} pods"
        return gang.setback or ("" if gang.waiting else shortage(self, gang, needs))

    def permit(self, pod: PodInfo, row: int) -> Wait | None:
        gang = self._gang_of.get(pod.live.ref)
        needs = gang and needs_of(pod.live, self.sim.state)
        if not gang or not needs:
            return None
        if len(gang.placed) < needs.min_member:
            self._call_members(gang, pod)
        gang.failed.discard(pod.live.ref)
        if len(gang.placed) + len(gang.waiting) + 1 < needs.min_member:
            gang.waiting[pod.live.ref] = pod
            seconds = needs.schedule_timeout_seconds or self.args.permit_waiting_time_seconds
            timeout = min(seconds * SECOND, _LONGEST_WAIT)
            self._holding.setdefault(gang, self.sim.now + timeout)
            return Wait(timeout)
        gang.placed.update(gang.waiting, [pod.live.ref])
        for member in self._end_round(gang):
            self.scheduler.allow(member, self)
        self._revive_hindered()
        return None

    def failed(self, pod: PodInfo) -> None:
        gang = self._gang_of.get(pod.live.ref)
        needs = gang and needs_of(pod.live, self.sim.state)
        if not gang or not needs or len(gang.placed) >= needs.min_member:
            return
        if refusal := self.refusal(pod):
            self.scheduler.end_nomination(pod)
            if not gang.setback and len(gang.members) >= needs.min_member:
                self._give_up(gang, refusal)
            return
        if not pod.live.nominated_node:  # one that awaits its victims may yet come
            gang.failed.add(pod.live.ref)
        if len(gang.members) - len(gang.failed) >= needs.min_member:
            self._call_members(gang, pod)
            return
        self._give_up(gang, f"pod group {gang.name} has no room for {needs.min_member} pods")
        if profile := self.scheduler.profile_of(pod):
            gang.lack = Lack(
                pods=needs.min_member - len(gang.placed),
                requests=tuple(least_requests(gang, profile.needs(pod)).items()),
                reach=pod.priority if profile.lets_preempt(pod) else None,
            )
        for member in gang.members.values():
            if member.nominated_node:  # to be refused, which ends the nomination
                self.scheduler.retry(member)

    def unreserve(self, pod: PodInfo, row: int) -> None:
        gang = self._gang_of.get(pod.live.ref)
        if gang is None:
            return
        gang.placed.discard(pod.live.ref)
        if gang.waiting.pop(pod.live.ref, None):
            early = self.sim.now < self._holding[gang]
            what = "lost the room of a pod" if early else "did not gather in time"
            self._give_up(gang, f"pod group {gang.name} {what}")
            gang.minds_other_pods |= early  # the pod that took the room is yet to be bound

    def _call_members(self, gang: Gang, first: PodInfo) -> None:
        """At the start of a round. Mirrors ActivateSiblings."""
        if not gang.gathering:
            gang.gathering = True
            for member in gang.members.values():
                if member is not first.live:
                    self.scheduler.retry(member, gang.revived_by)

    def _end_round(self, gang: Gang) -> list[PodInfo]:
        waiting, gang.waiting, gang.failed = gang.waiting, {}, set()
        gang.gathering = False
        self._holding.pop(gang, None)
        return list(waiting.values())

    def _give_up(self, gang: Gang, reason: str) -> None:
        for member in self._end_round(gang):
            self.scheduler.reject(member, self, reason)
        gang.setback = reason
        self._resting[gang] = None
        if backoff := self.args.pod_group_backoff_seconds:
            self._backing_off.add(gang)
            self.sim.after(backoff * SECOND, self._end_backoff, gang)
        if self._holding:
            self._hindered[gang] = None
        else:  # the last of several rivals to give up stays down, so their retries come to an end
            self._revive_hindered()

    def _revive_hindered(self) -> None:
        for gang in list(self._hindered):
            self._revive(gang, None)

    def _end_backoff(self, gang: Gang) -> None:
        self._backing_off.discard(gang)
        if gang.setback and gang not in self._resting:
            self._revive(gang, None)

    def _revive(self, gang: Gang, cause: int | None) -> None:
        """Begin a new round."""
        if gang.waiting:
            self._give_up(gang, f"pod group {gang.name} changed")
        self._resting.pop(gang, None)
        self._hindered.pop(gang, None)
        if gang in self._backing_off:
            return
        gang.setback, gang.lack, gang.revived_by = "", None, cause
        for member in gang.members.values():
            if not (member.node or member.spec.scheduling_gates or member.ref in gang.placed):
                self.scheduler.retry(member, cause)
                needs = needs_of(member, self.sim.state)
                if not needs or len(gang.placed) < needs.min_member:
                    return  # it will call the rest

    def _pod_changed(self, event: Event, pod: LivePod) -> None:
        self._leave(pod, unless_in=group_name(pod))
        if pod.node:
            self._help_others(event, pod)
        name = group_name(pod)
        if not name or pod.terminating_since is not None or pod.finished_at is not None:
            return
        gang = self._gangs.get((pod.namespace, name))
        if gang is None:
            gang = self._gangs[pod.namespace, name] = Gang(pod.namespace, name, event.seq)
        self._gang_of[pod.ref], gang.members[pod.ref] = gang, pod
        gang.minds_other_pods |= _minds_other_pods(pod)
        if pod.node:
            gang.placed.add(pod.ref)
        if gang.setback or pod.node:
            self._revive(gang, event.seq)

    def _pod_moved(self, event: Event, pod: LivePod) -> None:
        gang = self._gang_of.get(pod.ref)
        if isinstance(event, pods.PodBound):
            if gang and pod.ref not in gang.placed:  # it came with its node
                gang.placed.add(pod.ref)
                self._revive(gang, event.seq)
        elif pod.node or not isinstance(event, pods.PodTerminating):  # that one is removed next
            self._leave(pod)
            if gang and gang.setback:
                self._revive(gang, event.seq)
        if pod.node:
            self._help_others(event, pod)

    def _help_others(self, event: Event, pod: LivePod) -> None:
        """A pod that leaves makes room. One that comes or starts to go matters only to rules."""
        if not self._resting:
            return
        makes_room = isinstance(event, pods.PodFinished | pods.PodRemoved)
        places = cache(lambda requests: places_for(self, dict(requests)))
        for gang in list(self._resting):
            if (makes_room or gang.minds_other_pods) and self._may_help(pod, gang.lack, places):
                self._revive(gang, event.seq)

    def _may_help(self, pod: LivePod, lack: Lack | None, places: Callable[[Any], float]) -> bool:
        if lack is None:
            return True
        if lack.reach is not None and pod.shape.priority < lack.reach:
            return False  # it could have been preempted; to try again would preempt without end
        # Counting first spares a round for each of many queued gangs, whenever a pod ends.
        more_to_come = self._holding or (
            lack.reach is not None and self.cache.has_pods_below(lack.reach)
        )
        return bool(more_to_come) or places(lack.requests) >= lack.pods

    def _object_changed(self, event: Event, record: Any) -> None:
        if isinstance(record, PodGroup):
            if gang := self._gangs.get((record.namespace, record.name)):
                self._revive(gang, event.seq)
        elif not isinstance(record, LivePod):
            for gang in list(self._resting):
                self._revive(gang, event.seq)

    def _leave(self, pod: LivePod, unless_in: str = "") -> None:
        gang = self._gang_of.get(pod.ref)
        if gang is None or gang.name == unless_in:
            return
        del self._gang_of[pod.ref], gang.members[pod.ref]
        gang.placed.discard(pod.ref)
        gang.failed.discard(pod.ref)
        gang.waiting.pop(pod.ref, None)
        if not gang.members:
            del self._gangs[gang.namespace, gang.name]
            self._resting.pop(gang, None)
            self._holding.pop(gang, None)


def _minds_other_pods(pod: LivePod) -> bool:
    affinity = pod.spec.affinity
    return bool(pod.spec.topology_spread_constraints or (affinity and affinity.pod_affinity))
