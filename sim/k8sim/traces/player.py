"""The one process that replays a trace of any format."""

from collections.abc import Callable, Iterator, Sequence
from typing import Generic, TypeVar

import polars as pl

from k8sim.api import Api
from k8sim.engine import Process, Simulation
from k8sim.faults.outages import Outages
from k8sim.kubectl import Kubectl
from k8sim.kubelet import Kubelet
from k8sim.manifests import Bundle
from k8sim.traces.loading import shape
from k8sim.traces.machines import Machines
from k8sim.traces.objects import Objects
from k8sim.traces.prepared import count
from k8sim.traces.recording import Change
from k8sim.traces.shaping import NodeChange, Shaped, Task
from k8sim.traces.sources import TraceInput
from k8sim.traces.stand_ins import stand_ins
from k8sim.traces.tasks import Tasks
from k8sim_events.errors import located
from k8sim_events.facts.traces import RowsDropped, TraceLoaded

Row = TypeVar("Row", Task, NodeChange, Change)


class Feed(Generic[Row]):
    """Hands over each row at its time, looking only one ahead."""

    def __init__(self, sim: Simulation, rows: Iterator[Row], play: Callable[[Row], object]) -> None:
        self._sim = sim
        self._rows: Iterator[Row] = rows
        self._play: Callable[[Row], object] = play
        self._next: Row | None = next(rows, None)

    def play_while(self, due: Callable[[Row], bool]) -> None:
        while self._next is not None and due(self._next):
            self._play(self._next)
            self._next = next(self._rows, None)

    def run(self) -> Process:
        sim = self._sim
        while self._next is not None:
            yield sim.env.timeout(max(0, self._next.time_us - sim.now))
            # What ends at this instant makes way before the next arrives.
            yield sim.env.timeout(0)
            self.play_while(lambda row: row.time_us <= sim.now)


class Replay:
    """All of a scenario's traces."""

    def __init__(
        self,
        sim: Simulation,
        api: Api,
        kubelet: Kubelet,
        kubectl: Kubectl,
        outages: Outages,
        traces: Sequence[TraceInput],
    ) -> None:
        self._sim = sim
        self._api = api
        self._kubelet = kubelet
        self._outages = outages
        self._traces = [shape(given, sim.seed) for given in traces]
        self._recordings = {
            number: Objects(sim, api, kubectl, kubelet.scripts, shaped, f"Trace/{number}")
            for number, shaped in enumerate(self._traces, 1)
            if shaped.prepared.recording
        }
        self._processes: list[Process] = []
        self._machines: dict[int, Machines] = {}
        self._tasks: dict[int, Tasks] = {}
        self._causes: dict[int, int] = {}

    def starting_cluster(self, given: Bundle) -> Bundle:
        """With the objects that were there when a recording began."""
        return Bundle.merge(
            [given, *(each.recording.cluster for each in self._recordings.values())]
        )

    def settle(self, has_pools: bool) -> None:
        """Add the nodes and tasks that were there before 0s. A pool may yet grow from nothing."""
        numbered = list(enumerate(self._traces, 1))
        for number, shaped in numbered:
            self._causes[number] = self._announce(number, shaped)
        has_nodes = has_pools or bool(self._sim.state.nodes)
        for number, shaped in sorted(numbered, key=lambda each: bool(each[1].prepared.fleet)):
            with located(f"trace {number}"):
                has_nodes |= self._add_nodes(number, shaped, has_nodes)
        for number, shaped in numbered:
            if not has_nodes:
                self._add_stand_ins(number, shaped)
            self._add_workload(number, shaped)

    def start(self) -> None:
        for machines in self._machines.values():
            machines.start()
        for process in self._processes:
            self._sim.env.process(process)

    def finish(self) -> None:
        for number, machines in self._machines.items():
            with located(f"trace {number}"):
                machines.finish()
        for objects in self._recordings.values():
            objects.finish()
        for number, tasks in self._tasks.items():
            if tasks.refused:
                dropped = RowsDropped(dict(tasks.refused))
                self._sim.emit(f"Trace/{number}", dropped, self._causes[number])

    def _announce(self, number: int, shaped: Shaped) -> int:
        sim, trace = self._sim, shaped.trace
        loaded = TraceLoaded(trace.format, trace.files, shaped.scale, trace.rate)
        cause = sim.emit(f"Trace/{number}", loaded, None)
        if dropped := shaped.prepared.dropped | shaped.left_out():
            sim.emit(f"Trace/{number}", RowsDropped(dict(dropped)), cause)
        for notice in shaped.prepared.notices:
            sim.notice(notice, cause)
        return cause

    def _add_nodes(self, number: int, shaped: Shaped, has_nodes: bool) -> bool:
        """Whether the trace has any."""
        machines = self._machines[number] = Machines(
            self._sim, self._api, self._outages, shaped.trace, number, self._causes[number]
        )
        joins = shaped.node_frame().filter(pl.col("change") == "join")
        if shaped.prepared.fleet and (has_nodes or shaped.trace.selector):
            machines.lay_over(joins.collect()["name"].to_list())
        feed = Feed(self._sim, shaped.node_changes(), machines.play)
        feed.play_while(lambda row: row.time_us <= 0)
        self._processes.append(feed.run())
        return count(joins) > 0

    def _add_stand_ins(self, number: int, shaped: Shaped) -> None:
        models, options = stand_ins(shaped)
        cause = self._causes[number]
        machines = Machines(self._sim, self._api, self._outages, options, number, cause)
        for n, model in enumerate(models, 1):
            name = f"stand-in-{number}-{n}"
            machines.play(NodeChange(0, None, name, "join", None, None, 0, model, ""))
        size = ", ".join(f"{name}={room}" for name, room in options.size.items())
        self._sim.notice(
            f"The trace has no nodes, so it runs on {len(models):,} of {size}, enough for its peak;"
            " give a `cluster` to choose others.",
            cause,
        )

    def _add_workload(self, number: int, shaped: Shaped) -> None:
        sim, cause = self._sim, self._causes[number]
        if objects := self._recordings.get(number):
            self._processes.append(Feed(sim, objects.changes(), objects.play).run())
        elif count(shaped.task_frame()):
            tasks = self._tasks[number] = Tasks(sim, self._api, self._kubelet.scripts, cause)
            feed = Feed(sim, shaped.tasks(), tasks.play)
            feed.play_while(lambda task: task.time_us < 0)
            self._processes.append(feed.run())
