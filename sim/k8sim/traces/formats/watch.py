"""A user's own cluster, as kubectl watched it: tells what people did from what controllers did."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime

import polars as pl
from msgspec.structs import replace

from k8sim.kubelet.behaviour import Script
from k8sim.manifests import Bundle, Document
from k8sim.traces.model import Contents, File, Remarks
from k8sim.traces.options import Trace
from k8sim.traces.recorded_objects import as_requested
from k8sim.traces.recording import Change, Readiness, Recording
from k8sim.traces.watch_courses import Courses
from k8sim.traces.watch_events import Seen, read_events
from k8sim_events.durations import SECOND
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.meta import find_condition, make_ref
from k8sim_events.objects.node import Node
from k8sim_events.objects.pod import Pod
from k8sim_events.objects.workloads import REVISION_HASH

_UNNOTICED = 47 * SECOND
"""From a power cut to Ready=Unknown: the grace period, less half a heartbeat, plus half a check."""
_AT_ONCE = 2 * SECOND


def read(files: Sequence[File], trace: Trace, seed: int, remarks: Remarks) -> Contents:
    before, later, start = read_events(files, remarks)
    history = _History(before + later, start)
    for event in before:
        history.note_present(event)
    for event in later:
        history.note(event)
    remarks.notices.append(
        "A watch stream has no times, so they come from objects' timestamps, to the second."
    )
    recording = Recording(
        datetime.fromtimestamp(int(start), UTC),
        Bundle(history.cluster),
        history.changes(),
        history.scripts(),
        history.readiness,
    )
    nodes = pl.LazyFrame(history.faults, ["name", "time_us", "duration_us"], orient="row")
    end = history.time_of(later[-1]) if later else 0
    return Contents(end, nodes.with_columns(change=pl.lit("fail")), recording=recording)


class _History:
    def __init__(self, events: list[Seen], start: float) -> None:
        self._start = start
        self._recorded = {event.manifest.ref: event.manifest for event in events}
        self._has_nodes = any(isinstance(event.manifest, Node) for event in events)
        self._latest: dict[str, Manifest] = {}
        """By uid, like the next two."""
        self._there: set[str] = set()
        self._gone: set[str] = set()
        self._pods = Courses(start)
        self._changes: list[Change] = []
        self._doubtful: list[tuple[Change, Pod]] = []
        """Deletions of controllers' pods."""
        self._last_seen: dict[str, int] = {}
        self._births: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        self._draining: set[str] = set()
        self._down: dict[str, int] = {}
        self.cluster: list[Document] = []
        self.faults: list[tuple[str, int, int | None]] = []
        self.readiness: list[Readiness] = []

    def time_of(self, event: Seen) -> int:
        return round(((event.time or self._start) - self._start) * SECOND)

    def note_present(self, event: Seen) -> None:
        obj = self._latest[event.manifest.uid] = event.manifest
        self._there.add(obj.uid)
        if isinstance(obj, Pod):
            self._note_readiness(obj, 0, False)
            if not self._has_nodes:  # so it must find a place on other nodes
                if not self._workload(obj) and not obj.status.finished:
                    unbound = replace(obj, spec=replace(obj.spec, node_name=""))
                    self.cluster.append(Document(as_requested(unbound), event.source))
                return
            if not self._workload(obj) and obj.controller and obj.controller.kind != "Node":
                obj = obj.detached()
                obj.metadata.owner_references = ()
        self.cluster.append(Document(obj, event.source))

    def note(self, event: Seen) -> None:
        obj, time, deleted = event.manifest, self.time_of(event), event.type == "DELETED"
        before, self._latest[obj.uid] = self._latest.get(obj.uid), obj
        self._last_seen[obj.uid] = time
        workload = self._workload(obj)
        if isinstance(obj, Pod):
            self._note_readiness(obj, time, deleted)
            if workload and not before:
                self._births[_lineage(obj)].append(time)
        if isinstance(obj, Node):
            self._note_node(obj, before, time)
        if obj.uid in self._gone:
            return
        if deleted or obj.metadata.deletion_timestamp:
            self._gone.add(obj.uid)
            self._note_deletion(obj, workload, time)
        elif not workload and (not before or _intent(before) != _intent(obj)):
            self._changes.append(Change(time, "apply", as_requested(obj)))

    def changes(self) -> list[Change]:
        """A controller's pod was deleted by someone else if its like was made in its place."""
        for change, pod in self._doubtful:
            waits = pod.controller and pod.controller.kind in ("StatefulSet", "DaemonSet")
            latest = (self._last_seen[pod.uid] if waits else change.time_us) + _AT_ONCE
            births = self._births[_lineage(pod)]
            if birth := [time for time in births if change.time_us <= time <= latest][:1]:
                births.remove(birth[0])
                self._changes.append(change)
        return sorted(self._changes, key=lambda change: change.time_us)

    def scripts(self) -> dict[str, list[Script]]:
        """Of a pod that was there at first, under its own ref."""
        found: dict[str, list[Script]] = {}
        for uid, course in self._pods.scripts():
            pod = self._latest[uid]
            if course.run_for or not (pod.controller and pod.controller.kind == "Job"):
                key = pod.ref if uid in self._there else self._workload(pod) or pod.ref
                found.setdefault(key, []).append(course)
        return found

    def _workload(self, obj: Manifest) -> str:
        """Its topmost controller that was recorded, and so will make it again; empty for none."""
        found, chain = "", set()
        while (owner := obj.controller) and owner.kind != "Node" and owner.uid not in chain:
            chain.add(owner.uid)
            stem = owner.name.rpartition("-")[0]
            above = {"ReplicaSet": "Deployment", "Job": "CronJob"}.get(owner.kind, "")
            refs = (
                make_ref(owner.kind, obj.namespace, owner.name),
                make_ref(above, obj.namespace, stem),
            )
            if not (ref := next((each for each in refs if each in self._recorded), "")):
                break
            found, obj = ref, self._recorded[ref]
        return found

    def _note_readiness(self, pod: Pod, time: int, deleted: bool) -> None:
        if step := self._pods.note(pod, time, deleted):
            self.readiness.append(Readiness(time, self._workload(pod) or pod.ref, step))

    def _note_node(self, node: Node, before: Manifest | None, time: int) -> None:
        if not node.spec.unschedulable:
            self._draining.discard(node.name)
        was = before.readiness if isinstance(before, Node) else ""
        if was == "True" and node.readiness != "True":
            self._down[node.name] = len(self.faults)
            since = time - _UNNOTICED * (node.readiness == "Unknown")
            self.faults.append((node.name, max(0, since), None))
        elif node.readiness == "True" and node.name in self._down:
            place = self._down.pop(node.name)
            name, since, _ = self.faults[place]
            self.faults[place] = name, since, time - since

    def _note_deletion(self, obj: Manifest, workload: str, time: int) -> None:
        change = Change(time, "delete", as_requested(obj), workload)
        if not isinstance(obj, Pod):
            self._changes += [] if workload else [change]
            return
        disruption = find_condition(obj.status.conditions, "DisruptionTarget")
        why = disruption.reason if disruption and disruption.status == "True" else ""
        node = self._current_node(obj.spec.node_name)
        if why == "EvictionByEvictionAPI" and node and node.spec.unschedulable:
            if node.name not in self._draining:  # the replay may have other pods there
                self._draining.add(node.name)
                self._changes.append(Change(time, "drain", as_requested(node)))
        elif why == "EvictionByEvictionAPI":
            change.verb = "evict"
            self._changes.append(change)
        elif not workload:
            self._changes.append(change)
        elif not why:
            self._doubtful.append((change, obj))

    def _current_node(self, name: str) -> Node | None:
        recorded = self._recorded.get(f"Node/{name}")
        node = recorded and self._latest.get(recorded.uid)
        return node if isinstance(node, Node) else None


def _intent(obj: Manifest) -> object:
    """What of it a person would change."""
    if isinstance(obj, Pod):
        return obj.labels
    requested = as_requested(obj)
    requested.metadata.annotations = {}
    return requested


def _lineage(pod: Pod) -> tuple[str, str]:
    return pod.controller.uid if pod.controller else "", pod.labels.get(REVISION_HASH, "")
