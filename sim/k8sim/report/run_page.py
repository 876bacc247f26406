"""The report of one run."""

from typing import Any

import polars as pl

from k8sim.objectives import review
from k8sim.report.page import render
from k8sim.report.plots import Plots
from k8sim.report.stays import eventful_nodes, natural_order, node_outages, pod_stays, spell_times
from k8sim_events.analysis import Run, lives

_MOST_ROWS = 50
_MOST_PODS = 10_000
_MOST_NODES = 300
_MOST_UNBOUND = 3_000
_MOST_OUTAGES = 10_000


def run_page(run: Run, minimum: int) -> str:
    outages = run.outages(minimum).sort("length", "start", "name", descending=[True, False, False])
    availability = run.availability(minimum).sort(
        "availability", "capacity", "name", nulls_last=True
    )
    summary, plots = run.summary(minimum), Plots(run)  # from the log that the tables have read
    *_, (tone, verdict) = summary.lines()
    objectives, unjudged = review(run)
    if failed := sum(not each.met for each in objectives):
        tone, verdict = "bad", f"{failed} of {len(objectives)} objectives failed. {verdict}"
    longest = outages.head(_MOST_ROWS).to_dicts()
    return render(
        "run.html",
        summary=summary,
        tone=tone,
        verdict=verdict,
        objectives=objectives,
        unjudged=unjudged,
        minimum=minimum,
        outages=longest,
        outage_count=len(outages),
        workloads=availability.head(_MOST_ROWS).to_dicts(),
        workload_count=len(availability),
        most_rows=_MOST_ROWS,
        charts=[
            *([plots.downtime(minimum)] if longest else []),
            plots.replicas(),
            *([plots.load()] if summary.loads else []),
            plots.gantt(),
            plots.utilisation(),
            plots.waits(),
        ],
        cluster=_cluster(run),
    )


def _cluster(run: Run) -> dict[str, Any]:
    """What the page's script needs to draw the cluster at any time, as rows of microseconds."""
    source, stays, beyond = run.source, pod_stays(run), run.info.end_us + 1
    all_nodes = run.nodes()
    names = eventful_nodes(run, stays, _MOST_PODS)[:_MOST_NODES]
    unbound = stays.filter(pl.col("node").is_null() | ~pl.col("node").is_in(names))
    unbound = unbound.filter(pl.col("created") < pl.col("bound"))
    on_nodes = stays.filter(pl.col("node").is_in(names))
    pods = pl.concat([on_nodes.head(_MOST_PODS), unbound.head(_MOST_UNBOUND)])
    readiness = (
        lives.readiness(source)
        .join(pods, left_on="pod", right_on="born", how="semi")
        .select(
            born="pod",
            ready_spells=pl.concat_list(*spell_times(run), pl.col("serving").cast(int)),
        )
        .group_by("born")
        .agg("ready_spells")
    )
    columns = ["name", "namespace", "node", "created", "bound", "leaving", "gone", "ready_spells"]
    nodes = all_nodes.filter(pl.col("name").is_in(names)).select(
        "name",
        pl.col("zone").fill_null(""),
        pl.col("joined").dt.total_microseconds(),
        pl.col("deleted").dt.total_microseconds().fill_null(beyond),
    )
    down = node_outages(run).filter(pl.col("node").is_in(names)).sort("start")
    cordons = run.events("NodeCordoned", "NodeUncordoned").filter(pl.col("name").is_in(names))
    return {
        "end": run.info.end_us,
        "nodes": sorted(nodes.rows(), key=lambda row: (row[1], natural_order(row[0]))),
        "pods": pods.join(readiness, on="born", how="left").sort("born").select(columns).rows(),
        "down": down.head(_MOST_OUTAGES).rows(),
        "cordons": cordons.select(
            "name", pl.col("time").dt.total_microseconds(), pl.col("type") == "NodeCordoned"
        ).rows(),
        "whole": len(nodes) == len(all_nodes)
        and len(on_nodes) <= _MOST_PODS
        and len(unbound) <= _MOST_UNBOUND
        and len(down) <= _MOST_OUTAGES,
    }
