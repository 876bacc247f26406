"""Plays what people did to objects, and leaves the rest to the simulated controllers."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec
from msgspec.structs import replace

from k8sim.api import Api, Refused
from k8sim.engine import Process, Simulation
from k8sim.kubectl import CommandFailed, Kubectl
from k8sim.kubelet.annotations import PREFIX
from k8sim.kubelet.behaviour import Script
from k8sim.traces.agreement import Agreement
from k8sim.traces.recording import Change, Recording, is_outside
from k8sim.traces.shaping import Shaped
from k8sim_events.facts.pods import PodCreated, PodRemoved
from k8sim_events.facts.traces import ChangeReplayed, RowsDropped
from k8sim_events.objects.batch import CronJob
from k8sim_events.objects.grouping import Namespace
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.meta import ObjectMeta
from k8sim_events.objects.node import Node
from k8sim_events.objects.pod import Pod
from k8sim_events.objects.policy import PriorityClass
from k8sim_events.state import LivePod, Record
from k8sim_events.views import manifest_of

_WHO = "the trace"
_DRAIN = "drain {} --ignore-daemonsets --delete-emptydir-data --force"


class Objects:
    def __init__(
        self,
        sim: Simulation,
        api: Api,
        kubectl: Kubectl,
        scripts: dict[str, Script],
        shaped: Shaped,
        subject: str,
    ) -> None:
        recording = shaped.prepared.recording
        assert recording
        self.recording: Recording = recording
        self._sim = sim
        self._api = api
        self._kubectl = kubectl
        self._scripts = scripts
        self._shaped = shaped
        self._subject = subject
        self._turns: Counter[str] = Counter()
        self._refused: Counter[str] = Counter()
        self._recorded = {doc.manifest.ref: doc.manifest for doc in recording.cluster.documents}
        comparable = recording.readiness and shaped.trace.rate == 1
        self._agreement = Agreement(sim, recording.readiness) if comparable else None
        sim.on(PodCreated, self._give_script)
        sim.on(PodRemoved, lambda _, pod: scripts.pop(pod.ref, None))

    def changes(self) -> Iterator[Change]:
        for change in self.recording.changes:
            time = round(change.time_us / self._shaped.trace.rate)
            if time <= self._shaped.length_us:
                yield replace(change, time_us=time)

    def play(self, change: Change) -> None:
        ref = change.manifest.ref
        cause = self._sim.emit(self._subject, ChangeReplayed(f"{change.verb} {ref}"), None)
        try:
            if change.verb == "apply":
                self._apply(change.manifest, cause)
            elif change.verb == "drain":
                self._sim.env.process(self._drain(change.manifest.name, cause))
            elif (live := self._counterpart(change)) is None:
                self._refused["deletions of what was not there"] += 1
            elif change.verb == "evict" and isinstance(live, LivePod):
                self._api.evict(live, cause)
            else:
                self._api.delete(live, cause, _WHO)
        except Refused as refusal:
            if not self._refused[why := f"changes refused by the API server as {refusal.reason}"]:
                self._sim.notice(f"The trace could not {change.verb} {ref}: {refusal}", cause)
            self._refused[why] += 1

    def finish(self) -> None:
        if self._refused:
            self._sim.emit(self._subject, RowsDropped(dict(self._refused)), None)
        if self._agreement:
            self._sim.emit(self._subject, self._agreement.result(self._shaped.length_us), None)

    def _give_script(self, _: PodCreated, pod: LivePod) -> None:
        """A pod takes its namesake's course, or else the next of its workload's. Its own stands."""
        known = self.recording.scripts
        key = pod.ref if pod.ref in known and self._sim.settling else pod.workload or pod.ref
        if key in known and not any(name.startswith(PREFIX) for name in pod.annotations):
            self._scripts[pod.ref] = known[key][self._turns[key] % len(known[key])]
            self._turns[key] += 1

    def _apply(self, new: Manifest, cause: int) -> None:
        live, before = self._sim.state.find(new.ref), self._recorded.get(new.ref)
        self._recorded[new.ref] = new
        if live is None or before is None:
            self._provide_for(new, cause)
            (self._api.update if live else self._api.create)(new, cause)
        else:
            self._api.update(_changed(manifest_of(self._sim.state, live), before, new), cause)

    def _provide_for(self, new: Manifest, cause: int) -> None:
        """Create what it names and the recording lacks."""
        holder = new.spec.job_template if isinstance(new, CronJob) else new
        spec: Any = getattr(holder, "spec", None)
        spec = getattr(getattr(spec, "template", None), "spec", spec)
        needs: list[Manifest] = [Namespace(metadata=ObjectMeta(new.namespace))]
        if name := getattr(spec, "priority_class_name", ""):
            needs.append(PriorityClass(metadata=ObjectMeta(name), value=spec.priority or 0))
        for needed in needs:
            if needed.name and not self._sim.state.find(needed.ref):
                self._api.create(needed, cause)
                if isinstance(needed, PriorityClass):
                    self._sim.notice(f"The trace lacks {needed.ref}, taken to be {needed.value}.")

    def _counterpart(self, change: Change) -> Record | None:
        """For a controller's pod, one of the same workload: if possible, on the same node."""
        state, gone = self._sim.state, change.manifest
        self._recorded.pop(gone.ref, None)
        if (live := state.find(gone.ref)) or not isinstance(gone, Pod):
            return live
        peers = [
            pod
            for pod in state.pods.values()
            if change.workload and pod.workload == change.workload and pod.active
        ]
        return max(peers, key=lambda pod: pod.node == gone.spec.node_name, default=None)

    def _drain(self, node: str, cause: int) -> Process:
        with suppress(CommandFailed):  # the log has it as DrainFailed
            yield from self._kubectl.run(_DRAIN.format(node), cause)


def _changed(live: Any, before: Any, after: Any) -> Any:
    """`live` with what differs between two recorded versions, so that it keeps what controllers
    have set on it here."""
    if not isinstance(getattr(after, "spec", None), msgspec.Struct):
        return after
    new = live.detached()
    kept = {key: value for key, value in live.labels.items() if key not in before.labels}
    new.metadata.labels = kept | after.labels
    for name in () if isinstance(after, Pod) else after.spec.__struct_fields__:
        if getattr(after.spec, name) != getattr(before.spec, name):
            setattr(new.spec, name, getattr(after.spec, name))
    if isinstance(after, Node):
        new.status.capacity, new.status.allocatable = (
            after.status.capacity,
            after.status.allocatable,
        )
        own = tuple(taint for taint in live.spec.taints if not is_outside(taint))
        new.spec.taints = own + after.spec.taints
    return new
