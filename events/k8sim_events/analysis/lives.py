"""The course of each pod's life. `pod` is the `seq` of its creation, as names are reused."""

import polars as pl

from k8sim_events.analysis.source import (
    OWNERS,
    Source,
    controller_of,
    decode,
    is_a,
    ref_parts,
    shapes,
    shared,
)
from k8sim_events.analysis.spells import OPEN, until_next
from k8sim_events.facts.pods import (
    PodBound,
    PodCreated,
    PodFinished,
    PodLost,
    PodReady,
    PodRemoved,
    PodTerminating,
    PodUnready,
)

ENDINGS = (PodTerminating, PodFinished, PodRemoved)


@shared
def _created(source: Source) -> pl.DataFrame:
    """Replicas are created alike. `form` is the first pod with the same namespace and data."""
    events = source.read(PodCreated, "subject", "data")
    return events.select(*ref_parts(events["subject"])[1:], "data", pod="seq").with_columns(
        form=pl.col("pod").first().over("namespace", "data")
    )


@shared
def forms(source: Source) -> pl.DataFrame:
    """The `namespace` and `data` of each `form`: far less to decode than there are pods."""
    first = pl.col("pod") == pl.col("form")
    return _created(source).filter(first).select("form", "namespace", "data")


@shared
def creations(source: Source) -> pl.DataFrame:
    """`pod`, `namespace`, `name`, `form`, `shape`, `owner`, `workload` and `since`."""
    decoded = decode(
        forms(source), shape=pl.String, owners=OWNERS, workload=pl.String, since=pl.Int64
    ).with_columns(owner=controller_of(pl.col("owners"), pl.col("namespace")))
    return (
        _created(source)
        .drop("data")
        .join(decoded.drop("namespace", "owners"), on="form", maintain_order="left")
    )


@shared
def bindings(source: Source) -> pl.DataFrame:
    """`pod`, `node` and `bound`."""
    return source.read(PodBound, "born", "node").rename({"seq": "bound", "born": "pod"})


@shared
def turns(source: Source) -> pl.DataFrame:
    """The events that bear on whether a pod serves: `seq`, `type` and `pod`."""
    found = source.read((PodReady, PodLost, PodUnready, *ENDINGS), "type", "born")
    return found.rename({"born": "pod"})


@shared
def _turns_by_pod(source: Source) -> pl.DataFrame:
    return until_next(turns(source), "pod")


@shared
def endings(source: Source) -> pl.DataFrame:
    """For every `pod`, when it ceased to be a replica (`retired`) and to hold room (`released`)."""
    last = (
        _turns_by_pod(source)
        .filter(is_a(*ENDINGS))
        .with_columns(released=pl.when(~is_a(PodTerminating)).then("start"))
        .group_by("pod")
        .agg(pl.col("released").min(), retired=pl.col("start").min())
    )
    pods = creations(source).select("pod").sort("pod")
    return pods.join(last.sort("pod"), on="pod", how="left").fill_null(OPEN)


def active(source: Source) -> pl.DataFrame:
    """The spell in which each `pod` counts as a replica."""
    return endings(source).select("pod", start="pod", end="retired")


@shared
def readiness(source: Source) -> pl.DataFrame:
    """Spells in which a `pod` that is not terminating is believed `ready`, and truly `serving`."""
    first = pl.col("pod").ne_missing(pl.col("pod").shift())

    def latest(value: pl.Expr, told: pl.Expr) -> pl.Expr:
        return pl.when(told | first).then(value).forward_fill()

    # A lost pod keeps the belief that it had, and one lost before it was ever ready has none.
    belief = latest(is_a(PodReady), ~is_a(PodLost))
    leaving = latest(is_a(PodTerminating), is_a(PodTerminating))
    return (
        _turns_by_pod(source)
        .filter(belief & ~leaving)
        .select("pod", "start", "end", serving=is_a(PodReady), ready=True)
    )


@shared
def requests(source: Source) -> pl.DataFrame:
    """`pod`, `priority`, `cpu_millis`, `memory_bytes`, and all `requests` as JSON."""
    pods = creations(source).select("pod", id="shape")
    return pods.join(shapes(source), on="id", how="left", maintain_order="left").drop("id")
