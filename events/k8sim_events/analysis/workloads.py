"""Which pods belong to which workload, and how many it wants. A workload is known by its ref."""

import polars as pl

from k8sim_events.analysis import lives
from k8sim_events.analysis.source import (
    OWNERS,
    Source,
    at,
    controller_of,
    decode,
    is_a,
    ref_parts,
    shared,
    struct,
)
from k8sim_events.analysis.spells import OPEN, stack, until_next
from k8sim_events.facts.inferred import ControllerInferred
from k8sim_events.facts.objects import ObjectDeleted, OwnerChanged
from k8sim_events.facts.workloads import WorkloadCreated, WorkloadScaled

_NAMESPACE = ref_parts("subject")[1]


@shared
def controllers(source: Source) -> pl.DataFrame:
    """Spells of each Deployment, ReplicaSet and so on.

    Has `subject`, `born`, `replicas`, its direct `controller`, and its topmost as `workload`.
    A DaemonSet goes on wanting a pod on a node that is down.
    """
    types = (WorkloadCreated, WorkloadScaled, OwnerChanged, ObjectDeleted)
    events = source.read(types, "type", "subject", "born", "data")
    events = decode(
        events.join(events.filter(is_a(WorkloadCreated)), on="born", how="semi"),
        replicas=pl.Int64,
        stranded=pl.Int64,
        owner=pl.String,
        workload=pl.String,
        owners=OWNERS,
        manifest=struct(metadata=struct(ownerReferences=OWNERS)),
    )
    owners = pl.coalesce("owners", at("manifest", "metadata", "ownerReferences"))
    placed = is_a(WorkloadCreated, OwnerChanged)
    told = events.select(
        "seq",
        "subject",
        "born",
        replicas=pl.col("replicas") + pl.col("stranded").fill_null(0),
        controller=pl.when(placed).then(controller_of(owners, _NAMESPACE).fill_null("")),
        workload=pl.when(placed).then(pl.coalesce("owner", "workload", "subject")),
        deleted=is_a(ObjectDeleted),
    )
    return (
        until_next(told, "born")
        .with_columns(pl.col("replicas", "controller", "workload").forward_fill())
        .filter(~pl.col("deleted"))
        .drop("deleted")
    )


@shared
def members(source: Source) -> pl.DataFrame:
    """Spells in which a `pod` belongs to a `workload`, through its direct `owner`."""
    changes = decode(
        source.read(OwnerChanged, "subject", "born", "data"), owners=OWNERS, workload=pl.String
    )
    of_pod = pl.col("subject").str.starts_with("Pod/")
    spells = lives.creations(source).select("pod", "owner", "workload", seq="pod")
    if changes.is_empty():
        spells = spells.rename({"seq": "start"}).with_columns(end=pl.lit(OPEN))
        return spells.drop_nulls("workload")
    adopted = changes.filter(of_pod).select(
        "seq", "workload", pod="born", owner=controller_of(pl.col("owners"), _NAMESPACE)
    )
    own = stack(spells, adopted)
    # A ReplicaSet that is orphaned or adopted takes its pods along, with no event of theirs.
    moves = changes.filter(~of_pod).select(
        "seq", owner="subject", workload=pl.coalesce("workload", "subject")
    )
    carried = (
        until_next(own, "pod")
        .drop("workload")
        .join(moves, on="owner")
        .filter(pl.col("seq").is_between("start", "end"))
        .drop("start", "end")
    )
    return until_next(stack(own, carried), "pod").drop_nulls("workload")


@shared
def replica_pods(source: Source) -> pl.DataFrame:
    """`members` but for the pods of Jobs, which have completion times instead."""
    return members(source).filter(~pl.col("owner").str.starts_with("Job/")).drop("owner")


@shared
def demand(source: Source) -> pl.DataFrame:
    """Spells that add up to the `desired` replicas of each `workload`.

    An owner that is not simulated, such as a custom resource, wants what the ReplicaSets or
    StatefulSets under it want, or else the pods that it was found with.
    """
    known = controllers(source)
    stated = known.join(known, left_on="controller", right_on="subject", how="anti")
    inferred = decode(source.read(ControllerInferred, "subject", "data"), replicas=pl.Int64)
    return stack(
        stated.select("workload", "start", "end", desired="replicas"),
        inferred.select(workload="subject", start="seq", end=pl.lit(OPEN), desired="replicas"),
    )
