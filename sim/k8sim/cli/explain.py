"""`k8sim explain`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from k8sim.cli.options import SeedOption
from k8sim.cli.printing import print_json

if TYPE_CHECKING:
    from k8sim.scheduler.explain import Verdict

_MOST_SHOWN = 10
_SHORT_NAMES = {
    "TaintToleration": "TAINTS",
    "NodeAffinity": "NODE-AFFINITY",
    "NodeResourcesFit": "RESOURCES",
    "PodTopologySpread": "SPREAD",
    "InterPodAffinity": "POD-AFFINITY",
    "NodeResourcesBalancedAllocation": "BALANCE",
    "ImageLocality": "IMAGES",
}


def explain(
    *,
    filename: Annotated[list[Path], Parameter(alias="-f", consume_multiple=True)],
    scheduler_config: Path | None = None,
    output: Annotated[Literal["text", "json"], Parameter(alias="-o")] = "text",
    seed: SeedOption = 0,
) -> None:
    """Try each unbound pod alone, and show where it fits.

    Parameters
    ----------
    filename
        Files or folders that hold the cluster and the pods, taken as they are.
    scheduler_config
        A KubeSchedulerConfiguration.
    output
        Text shows a pod's ten best nodes; JSON has them all.
    """
    from k8sim.scheduler import explain as explaining

    result = explaining.explain(*filename, scheduler_config=scheduler_config, seed=seed)
    for notice in result.notices:
        print(f"k8sim: {notice}", file=sys.stderr)
    if not result.verdicts:
        print(
            "k8sim: there is no Pod without a nodeName here; `k8sim run` plays workloads",
            file=sys.stderr,
        )
    if output == "json":
        print_json(result.verdicts)
    elif result.verdicts:
        print("\n\n".join("\n".join(_lines(verdict)) for verdict in result.verdicts))


def _lines(verdict: "Verdict") -> Iterator[str]:
    pod = f"{verdict.namespace}/{verdict.name}"
    if verdict.nominated_node:
        yield f"{pod} fits on {verdict.nominated_node} by preempting {', '.join(verdict.victims)}"
        yield f"  {verdict.message}"
    elif not verdict.feasible:
        yield f"{pod} cannot be scheduled"
        yield f"  {verdict.message}"
    elif len(verdict.feasible) == 1:
        yield f"{pod} fits on {verdict.feasible[0]} alone"
    else:
        totals = [sum(scores.values()) for scores in verdict.scores.values()]
        tied = totals.count(totals[0])
        best = f"{tied} tie for best" if tied > 1 else f"{verdict.feasible[0]} is best"
        yield f"{pod} fits on {len(totals)} nodes; {best}"
        yield from _score_table(dict(list(verdict.scores.items())[:_MOST_SHOWN]))
        if len(totals) > _MOST_SHOWN:
            yield f"  and {len(totals) - _MOST_SHOWN} more"
    if verdict.devices:
        node = verdict.feasible[0]
        for claim, devices in verdict.devices[node].items():
            yield f"  on {node}, the claim {claim} gets {', '.join(devices) or 'no devices'}"


def _score_table(scores: dict[str, dict[str, int]]) -> Iterator[str]:
    plugins = [p for p in next(iter(scores.values())) if any(row[p] for row in scores.values())]
    table = [["NODE", "TOTAL", *(_SHORT_NAMES.get(plugin, plugin) for plugin in plugins)]]
    for node, row in scores.items():
        table.append([node, f"{sum(row.values()):g}", *(f"{row[p]:g}" for p in plugins)])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for name, *figures in table:
        yield "  ".join(["", name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])])
