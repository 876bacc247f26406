"""Where the requests to a Service go, as kube-proxy's CategorizeEndpoints decides.

Requests come evenly from the zones that have a node up, and in a zone from those nodes.
"""

import polars as pl

from k8sim_events.analysis import lives, machines, selections, services
from k8sim_events.analysis.source import Source, ratio, shared
from k8sim_events.analysis.spells import add_up, merged, overlap, stack
from k8sim_events.facts.pods import PodStarted

_ONE = 2**40
"""Shares are summed as integers, in units of 1/_ONE, so that no error builds up over a run."""
_SERVING, _READY, _SENDS = pl.col("serving"), pl.col("ready"), pl.col("sends")


@shared
def policies(source: Source) -> pl.DataFrame:
    """Spells in which a Service, as `workload`, does not spread requests over its ready pods.

    Each has a 1 in some of `same_zone`, `same_node`, `local` and `unready_too`.
    """

    def spells(field: str, python_name: str, values: list[str], **flags: int) -> pl.DataFrame:
        found = selections.setting(source, field, python_name).filter(pl.col("value").is_in(values))
        return found.select("start", "end", workload="subject", **flags)

    distribution = "trafficDistribution", "traffic_distribution"
    return stack(
        spells(*distribution, ["PreferSameZone", "PreferClose", "PreferSameNode"], same_zone=1),
        spells(*distribution, ["PreferSameNode"], same_node=1),
        spells("internalTrafficPolicy", "internal_traffic_policy", ["Local"], same_node=1, local=1),
        spells("publishNotReadyAddresses", "publish_not_ready_addresses", ["true"], unready_too=1),
    )


def routing(source: Source, chosen: pl.DataFrame) -> pl.DataFrame:
    """Spells of the `success` and `cross_zone` shares of the requests to these Services.

    Of what a zone `sends`, some is `kept` on the sender's node, some stays in the zone (`homes`),
    and the rest goes to any endpoint.
    """
    rules = policies(source).join(chosen, on="workload", how="semi")
    senders = merged(_nodes_up(source), "zone").with_columns(sends=1)
    parts = stack(
        _by_zone(source, _endpoints(source, chosen, rules), rules, senders),
        chosen.select("workload").join(senders.drop("zone"), how="cross"),
        rules,
    )
    shares = ["kept", "kept_served", "homes", "at_home", "near"]
    values = ["serving", "ready", "unzoned", "sends", "same_zone", "local", *shares]
    sums = add_up(parts, ["workload"], values).with_columns(pl.col(shares) / _ONE)

    anywhere, local = ratio(_SERVING, _READY).fill_null(0), pl.col("local") > 0
    passed_on = _SENDS - pl.col("kept")
    abroad = passed_on - pl.col("homes")
    zonal = (pl.col("same_zone") > 0) & (pl.col("unzoned") == 0)
    served = pl.col("kept_served") + (
        pl.when(local)
        .then(0)
        .when(zonal)
        .then(pl.col("at_home") + abroad * anywhere)
        .otherwise(passed_on * anywhere)
    )
    crossing = (
        pl.when(local)
        .then(pl.when(pl.col("kept") > 0).then(0))
        .when(zonal)
        .then(abroad)
        .otherwise(passed_on - pl.col("near") / _READY)
    )
    return sums.select(
        "workload",
        "start",
        "end",
        success=ratio(served, _SENDS).fill_null(anywhere),
        cross_zone=pl.when((_READY > 0) & _has_zones(source)).then(ratio(crossing, _SENDS)),
    )


def _endpoints(source: Source, chosen: pl.DataFrame, rules: pl.DataFrame) -> pl.DataFrame:
    """Spells that add up to the endpoints that count as `ready`, and those that are `serving`."""
    pods = services.backends(source).join(chosen, on="workload", how="semi")
    found = overlap(pods, lives.readiness(source), "pod").cast({"ready": pl.Int8})
    lax = rules.filter(unready_too=1).select("workload", "start", "end")
    if len(lax):  # then every pod that has an address counts, in place of the ready ones
        started = source.read(PodStarted, "born").group_by(pod="born").agg(start=pl.min("seq"))
        running = started.join(lives.endings(source).select("pod", end="released"), on="pod")
        found = stack(
            found,
            overlap(found, lax, "workload").with_columns(serving=False, ready=-1),
            overlap(overlap(pods, lax, "workload"), running, "pod").with_columns(ready=1),
        )
    return (
        found.join(machines.placements(source).drop("bound"), on="pod")
        .join(machines.machines(source).select("machine", "zone"), on="machine", how="left")
        .select("workload", "node", "zone", "start", "end", "serving", "ready")
    )


def _by_zone(
    source: Source, endpoints: pl.DataFrame, rules: pl.DataFrame, senders: pl.DataFrame
) -> pl.DataFrame:
    """Spells of what each zone that has an endpoint adds to its Service's sums."""
    places = endpoints.select("workload", "zone").unique()
    nodal = merged(
        add_up(rules, ["workload"], ["same_node"]).filter(pl.col("same_node") > 0), "workload"
    )
    parts = stack(
        endpoints.drop("node"),
        places.join(senders, on="zone", nulls_equal=True),
        places.join(nodal, on="workload", how="semi").join(
            _nodes_up(source), on="zone", nulls_equal=True
        ),
        _hosts(source, overlap(endpoints, nodal, "workload")),
    )
    values = ["serving", "ready", "sends", "up", "hosts", "served"]
    kept = ratio(pl.col("hosts"), pl.col("up")).fill_null(0)
    homes = _SENDS - kept
    shares = {
        "kept": kept,
        "kept_served": ratio(pl.col("served") / _ONE, pl.col("up")).fill_null(0),
        "homes": homes,
        "at_home": homes * _SERVING / _READY,
        "near": homes * _READY,
    }
    return (
        add_up(parts, ["workload", "zone"], values)
        .filter(_READY > 0)
        .select(
            "workload",
            "start",
            "end",
            "serving",
            "ready",
            unzoned=pl.col("zone").is_null(),
            **{name: _in_units(share) for name, share in shares.items()},
        )
    )


def _hosts(source: Source, endpoints: pl.DataFrame) -> pl.DataFrame:
    """Spells in which a node that is up `hosts` an endpoint, with the share that is `served`."""
    own = add_up(endpoints, ["workload", "node"], ["serving", "ready"])
    return overlap(own.filter(_READY > 0), _up(source), "node").select(
        "workload", "zone", "start", "end", hosts=1, served=_in_units(_SERVING / _READY)
    )


@shared
def _up(source: Source) -> pl.DataFrame:
    """Spells in which a `node` of some `zone` sends. Beside zones, a node with none does not."""
    nodes = machines.machines(source).select("machine", "node", "zone", "start", "end")
    nodes = nodes.drop_nulls("zone") if _has_zones(source) else nodes
    down = machines.downtimes(source).with_columns(up=-1)
    sums = add_up(stack(nodes.with_columns(up=1), down), ["machine"], ["up"])
    return sums.filter(pl.col("up") > 0).join(nodes.drop("start", "end"), on="machine")


@shared
def _nodes_up(source: Source) -> pl.DataFrame:
    """Spells, in order, in which a `zone` has some nodes `up`."""
    return add_up(_up(source), ["zone"], ["up"]).filter(pl.col("up") > 0)


def _has_zones(source: Source) -> bool:
    return machines.machines(source)["zone"].count() > 0


def _in_units(share: pl.Expr) -> pl.Expr:
    return (share * _ONE).round().cast(pl.Int64)
