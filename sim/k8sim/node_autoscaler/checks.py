"""What the types of the autoscaler's model cannot check."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import fields, replace

from k8sim.manifests import Bundle, convert
from k8sim.manifests.embedded import embedded_document
from k8sim.node_autoscaler.expanders import EXPANDERS, expander_names
from k8sim.node_autoscaler.groups import DEFAULT_BOOT, Group, node_groups
from k8sim.node_autoscaler.model import AutoscalerConfig
from k8sim.part import Duration
from k8sim.pools.model import NodePool, Scaling
from k8sim_events.durations import SECOND, parse_duration
from k8sim_events.errors import InputError, located
from k8sim_events.wording import did_you_mean

_AT_LEAST_A_SECOND = (
    "scan-interval",
    "max-node-provision-time",
    "initial-node-group-backoff-duration",
    "max-node-group-backoff-duration",
)


def check_autoscaler(
    given: AutoscalerConfig | None,
    pools: Sequence[NodePool],
    cluster: Bundle,
    read: Callable[[str], str],
) -> AutoscalerConfig | None:
    """Returns it with its priorities read; None if nothing scales."""
    config = given or AutoscalerConfig()
    with located("node-autoscaler"):
        _check_durations(config)
    for pool in pools:
        with located(f"pool {pool.pool}"):
            _check_scaling(pool, config)
    with located("node-autoscaler"):
        for selected in config.groups:
            with located(f"group {selected.name}"):
                if selected.max is None:
                    raise InputError("give `max`, the most nodes that it may have")
                _check_scaling(selected, config)
        groups = node_groups(pools, config.groups, cluster)
        if not groups:
            if given:
                raise InputError("nothing can scale; give a node pool a `max`, or list `groups`")
            return None
        _check_groups(groups)
        config = replace(config, priorities=_priorities(config.priorities, read))
        _check_expanders(config, groups, cluster.notices)
    return config


def _check_durations(config: AutoscalerConfig) -> None:
    for field in fields(config):
        if field.type == Duration:
            with located(field.encode_name):
                length = parse_duration(getattr(config, field.name))
                if length < SECOND and field.encode_name in _AT_LEAST_A_SECOND:
                    raise InputError("it must be at least 1s")


def _check_scaling(scaling: Scaling, config: AutoscalerConfig) -> None:
    if scaling.max is None:
        if scaling.min or scaling.boot or scaling.out_of_stock or scaling.repair_after:
            raise InputError("only a pool that scales has these settings; give it a `max`")
        return
    if scaling.min > scaling.max:
        raise InputError(f"`min` is {scaling.min}, above its `max` of {scaling.max}")
    boot = scaling.boot or DEFAULT_BOOT
    mean = parse_duration(boot if isinstance(boot, str) else boot.mean)
    if mean >= parse_duration(config.max_node_provision_time):
        raise InputError(
            "its nodes would be given up before they join; "
            "shorten `boot`, or raise `max-node-provision-time`"
        )
    parse_duration(scaling.repair_after or 0)
    for shortage in scaling.out_of_stock:
        parse_duration(shortage.at)
        parse_duration(shortage.duration or 0)


def _check_groups(groups: Sequence[Group]) -> None:
    names = Counter(group.name for group in groups)
    members = Counter(name for group in groups for name in group.founders)
    if twice := [name for name, count in names.items() if count > 1]:
        raise InputError(f"two groups are called {twice[0]}; rename a pool, or list a zone once")
    if twice := [name for name, count in members.items() if count > 1]:
        raise InputError(f"the node {twice[0]} is in two groups; narrow their selectors")
    for group in groups:
        zones = {other.zone for other in groups if other.pool == group.pool}
        for shortage in group.scaling.out_of_stock:
            if unknown := [zone for zone in shortage.zones if zone not in zones]:
                raise InputError(f"out-of-stock: {group.pool} has no zone {unknown[0]!r}")


def _priorities(
    given: str | dict[Any, Any] | None, read: Callable[[str], str]
) -> dict[str, list[str]] | None:
    if given is None:
        return None
    document, source = embedded_document(given, "priorities", read)
    if isinstance(document, dict):
        document = {str(priority): patterns for priority, patterns in document.items()}
    table: dict[str, list[str]] = convert(document, dict[str, list[str]], source)
    for priority, patterns in table.items():
        if not re.fullmatch(r"-?[0-9]{1,18}", priority):
            raise InputError(f"{source}: {priority!r} is not a priority; write `50: [.*spot.*]`")
        for pattern in patterns:
            try:
                re.compile(pattern)
            except (re.error, OverflowError) as error:
                raise InputError(f"{source}: {pattern!r} is not a pattern: {error}") from None
    return table


def _check_expanders(config: AutoscalerConfig, groups: Sequence[Group], notices: list[str]) -> None:
    names = expander_names(config)
    for name in names:
        if name not in EXPANDERS:
            hint = did_you_mean(name, EXPANDERS) or f"; choose from {', '.join(EXPANDERS)}"
            raise InputError(f"the expander {name!r} is not simulated{hint}")
    if ("priority" in names) != bool(config.priorities):
        raise InputError("`expander: priority` and `priorities` need each other; give both")
    table = config.priorities if isinstance(config.priorities, dict) else {}
    patterns = [pattern for listed in table.values() for pattern in listed]
    for group in groups:
        if "price" in names and group.price is None:
            raise InputError(f"the price expander needs a `price` for {group.pool}")
        if patterns and not any(re.search(pattern, group.name) for pattern in patterns):
            notices.append(
                f"No priority matches the node group {group.name}, so it grows only when no "
                "group that has one can."
            )
