"""Altair charts of a run. Each is thinned in polars first, so it stays small for any log."""

from collections.abc import Sequence

import altair as alt

from k8sim.report.plots import downtime, gantt, heat_map, load, replicas, waits
from k8sim_events.analysis import Run
from k8sim_events.analysis.replicas import Minimum
from k8sim_events.arguments import words


class Plots:
    def __init__(self, run: Run) -> None:
        self._run = run

    def replicas(self, *workloads: str) -> alt.TopLevelMixin:
        """Desired, believed Ready and serving pods, with steps and node failures marked.

        Name workloads as `web` or `deployment/web`. By default, those that fared worst.
        """
        return replicas.chart(self._run, words(workloads))

    def load(self, *workloads: str) -> alt.TopLevelMixin:
        """Requests served and unserved, over the pods that serve. By default, the worst served."""
        return load.chart(self._run, words(workloads))

    def gantt(
        self, nodes: Sequence[str] = (), start: str = "0s", end: str | None = None
    ) -> alt.TopLevelMixin:
        """Pods on nodes over time. By default, the nodes on which most happened."""
        return gantt.chart(self._run, words(nodes), start, end)

    def utilisation(self, by: str = "node", resource: str = "cpu") -> alt.TopLevelMixin:
        """A heat map of the share requested, by node, zone, pool or a node label."""
        return heat_map.chart(self._run, by, resource)

    def waits(self) -> alt.TopLevelMixin:
        """How long pods waited for a node, those still waiting included."""
        return waits.chart(self._run)

    def downtime(self, minimum: Minimum = 1) -> alt.TopLevelMixin:
        """Workloads' time down by root cause, split by what the time went on."""
        return downtime.chart(self._run, minimum)

    def __repr__(self) -> str:
        return "<Plots: replicas(), load(), gantt(), utilisation(), waits(), downtime()>"
