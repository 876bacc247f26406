"""Where pods were and when nodes were down, in microseconds, for drawing."""

import re

import polars as pl

from k8sim_events.analysis import Run, machines
from k8sim_events.analysis.spells import OPEN


def pod_stays(run: Run) -> pl.DataFrame:
    """Each pod's stages. One that never came is at the time of the next that did, or at the end."""
    time = {
        stage: pl.col(stage).dt.total_microseconds()
        for stage in ("created", "bound", "ready", "terminating", "finished", "removed")
    }
    gone = pl.min_horizontal(time["finished"], time["removed"], run.info.end_us + 1)
    leaving = pl.min_horizontal(time["terminating"], gone)
    return run.pods().select(
        "born",
        "namespace",
        "name",
        "node",
        group=pl.col("workload").str.split("/").list.last().fill_null("(bare pods)"),
        created=time["created"],
        bound=pl.min_horizontal(time["bound"], gone),
        ready=pl.min_horizontal(time["ready"], leaving),
        leaving=leaving,
        gone=gone,
    )


def node_outages(run: Run) -> pl.DataFrame:
    return machines.downtimes(run.source).select("node", *spell_times(run))


def spell_times(run: Run) -> list[pl.Expr]:
    """A spell's `start` and `end` as times. One that outlasts the run ends just beyond it."""
    return [run.source.time_us("start"), run.source.time_us("end") + (pl.col("end") == OPEN)]


def eventful_nodes(run: Run, stays: pl.DataFrame, most_pods: int) -> list[str]:
    """Nodes that failed or saw most pods come and go, as many as hold `most_pods`; at least one."""
    churn = stays.group_by("node").agg(
        pods=pl.len(), churn=(pl.col("bound") > 0).sum() + (pl.col("gone") <= run.info.end_us).sum()
    )
    ranked = (
        run.nodes()
        .group_by(node="name")
        .agg(failed=pl.sum("failures") > 0)
        .join(churn, on="node", how="left")
        .fill_null(0)
        .sort("failed", "churn", "node", descending=[True, True, False])
    )
    fitting = (pl.col("pods").cum_sum() <= most_pods) | (pl.int_range(pl.len()) == 0)
    return ranked.filter(fitting)["node"].to_list()


def natural_order(name: str) -> list[str]:
    """A key that puts node-2 before node-10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
