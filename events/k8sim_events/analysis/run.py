"""One run, and every question that can be put to it."""

from __future__ import annotations

from collections.abc import Callable
from datetime import timedelta
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

from k8sim_events.analysis.summarize import summarize
from k8sim_events.analysis.summary import SHOWN, Summary
from k8sim_events.arguments import words
from k8sim_events.durations import format_duration
from k8sim_events.errors import InputError
from k8sim_events.state import State
from k8sim_events.store.log import Log, RunInfo

if TYPE_CHECKING:
    from polars import DataFrame

    from k8sim_events.analysis.cost import Prices
    from k8sim_events.analysis.replicas import Minimum
    from k8sim_events.analysis.source import Source
    from k8sim_events.views import Cluster, Explanation

TABLES = (
    "events",
    "pods",
    "nodes",
    "availability",
    "outages",
    "replicas",
    "traffic",
    "load",
    "requests",
    "jobs",
    "rollouts",
    "drains",
    "evictions",
    "queue",
    "waits",
    "pending",
    "resources",
    "utilisation",
    "skew",
    "cost",
)


def check_table(name: str) -> None:
    if name not in TABLES:
        raise InputError(f"there is no table {name!r}; choose from {', '.join(TABLES)}")


class Run:
    """Each table is a polars frame, worked out from the log alone. See docs/tables.md.

    Methods import what they use, so that a run that needs no table never loads polars.
    """

    def __init__(self, log: Log, final: State | None = None) -> None:
        """`final` is the state at the end, if the caller has it: it spares a fold."""
        self.log = log
        self._final = final

    @property
    def info(self) -> RunInfo:
        return self.log.info

    @cached_property
    def source(self) -> Source:
        """The log as frames, which all of this run's tables share."""
        from k8sim_events.analysis.source import Source

        return Source(self.log)

    def summary(self, minimum: Minimum = 1, *, brief: bool = False) -> Summary:
        """What went wrong, if anything, and why. `brief` lists only the Jobs that its text does."""
        if self._final is None:
            self._final = self.log.state_at()
        return summarize(self, self._final, minimum, SHOWN if brief else None)

    def at(self, time: str | timedelta | int | None = None) -> Cluster:
        """The cluster at a time such as `"45s"`, or in microseconds; by default, at the end."""
        from k8sim_events.views import Cluster

        return Cluster.at(self.log, time)

    def why(
        self, target: str, namespace: str | None = None, at: str | timedelta | int | None = None
    ) -> Explanation:
        """The chain of causes behind an object such as `"pod/web-0"`."""
        from k8sim_events.views import why

        return why(self.log, target, namespace, at)

    def table(self, name: str, *args: Any, **options: Any) -> DataFrame:
        """One of `TABLES`, by name."""
        check_table(name)
        build: Callable[..., DataFrame] = getattr(self, name)
        return build(*args, **options)

    def events(self, *types: str) -> DataFrame:
        """Every event, or those of some types and their subtypes, such as `"PodTerminating"`."""
        from k8sim_events.analysis.events import events

        return events(self.source, words(types))

    def pods(self) -> DataFrame:
        """A row for each pod: its node, owner, requests, stages, and why it ended."""
        from k8sim_events.analysis.pods import pods

        return pods(self.source)

    def nodes(self) -> DataFrame:
        """A row for each node: its zone, pool, size and failures."""
        from k8sim_events.analysis.nodes import nodes

        return nodes(self.source)

    def availability(self, minimum: Minimum = 1) -> DataFrame:
        """A row for each workload and Service. It is up while `minimum` pods truly serve.

        `minimum` is one number, or numbers by workload: `{"web": 2, "statefulset/db": 3}`.
        """
        from k8sim_events.analysis.availability import availability

        return availability(self.source, minimum)

    def outages(self, minimum: Minimum = 1) -> DataFrame:
        """A row for each time that a workload was down: the root cause, and where the time went."""
        from k8sim_events.analysis.outages import outages

        return outages(self.source, minimum)

    def replicas(self) -> DataFrame:
        """Each workload's desired, believed ready and truly serving pods: a row for each change."""
        from k8sim_events.analysis.replicas import replicas

        return replicas(self.source)

    def traffic(self) -> DataFrame:
        """A row for each Service: the shares of its requests that succeed and that cross zones."""
        from k8sim_events.analysis.availability import traffic

        return traffic(self.source)

    def load(self) -> DataFrame:
        """Each load's rate, what of it is served and by how many pods: a row for each change."""
        from k8sim_events.analysis.load import load

        return load(self.source)

    def requests(self) -> DataFrame:
        """A row for each workload with a load: the requests sent, and those not served."""
        from k8sim_events.analysis.load import requests

        return requests(self.source)

    def jobs(self) -> DataFrame:
        """A row for each Job: how it ended, and how long it took."""
        from k8sim_events.analysis.jobs import jobs

        return jobs(self.source)

    def rollouts(self) -> DataFrame:
        """A row for each rollout: how it ended, and the fewest pods that served meanwhile."""
        from k8sim_events.analysis.rollouts import rollouts

        return rollouts(self.source)

    def drains(self) -> DataFrame:
        """A row for each drain of a node, with the budgets and pods that held it up."""
        from k8sim_events.analysis.disruptions import drains

        return drains(self.source)

    def evictions(self) -> DataFrame:
        """A row for each pod that was evicted or preempted, with the work that it lost."""
        from k8sim_events.analysis.disruptions import evictions

        return evictions(self.source)

    def queue(self) -> DataFrame:
        """How many pods wait for a node: a row for each change."""
        from k8sim_events.analysis.queue import queue

        return queue(self.source)

    def waits(self, by: str = "workload") -> DataFrame:
        """How long pods waited for a node, by workload, namespace, priority or cluster."""
        from k8sim_events.analysis.queue import waits

        return waits(self.source, by)

    def pending(self) -> DataFrame:
        """The pods that still wait for a node at the end, grouped by workload and reason."""
        from k8sim_events.analysis.queue import pending

        return pending(self.source)

    def resources(self, by: str = "cluster", resource: str = "cpu") -> DataFrame:
        """How much is allocatable, requested, used and stranded: a row for each change.

        `by` is node, zone, pool, cluster, or the key of a node label.
        """
        from k8sim_events.analysis.resources import resources

        return resources(self.source, by, resource)

    def utilisation(self, by: str = "node") -> DataFrame:
        """The shares of each resource that were requested, used and stranded over the run."""
        from k8sim_events.analysis.resources import utilisation

        return utilisation(self.source, by)

    def skew(self, by: str = "zone") -> DataFrame:
        """Each workload's pods in the fullest and the emptiest domain: a row for each change."""
        from k8sim_events.analysis.skew import skew

        return skew(self.source, by)

    def cost(self, by: str = "node", prices: Prices = None) -> DataFrame:
        """What the nodes cost, at their hourly `sim/price` annotation.

        `prices` overrides it: one number, or numbers by node name, instance type or pool.
        """
        from k8sim_events.analysis.cost import cost

        return cost(self.source, by, prices)

    def __repr__(self) -> str:
        info = self.info
        reach = format_duration(info.end_us) + ("" if info.finished else ", unfinished")
        return f"<Run {info.id} of {info.name}: seed {info.seed}, {reach}>"

    def _repr_html_(self) -> str:
        tables = ", ".join(f"<code>{name}()</code>" for name in TABLES)
        return f"<pre>{escape(str(self.summary(brief=True)))}</pre><p>Tables: {tables}</p>"
