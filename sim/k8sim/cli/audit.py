"""`k8sim audit`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from k8sim.cli.options import SeedOption
from k8sim.cli.printing import print_json, print_lines


def audit(
    scenario: Path | None = None,
    /,
    *,
    filename: Annotated[list[Path] | None, Parameter(alias="-f", consume_multiple=True)] = None,
    output: Annotated[Literal["text", "json"], Parameter(alias="-o")] = "text",
    whole: Annotated[bool, Parameter(name="--all")] = False,
    report: Path | None = None,
    scenarios: Path | None = None,
    minimum: int = 1,
    watch: str = "30m",
    pairs: int = 50,
    seed: SeedOption = 0,
    workers: int | None = None,
) -> None:
    """Lose and drain each node and zone, and rank what breaks.

    Parameters
    ----------
    scenario
        A scenario whose cluster and settings to audit. Its steps are left out.
    filename
        Files or folders that hold the cluster: a dump, or manifests and nodes.
    output
        JSON has every finding and every trial.
    whole
        Do not cut long lists short.
    report
        Also write an HTML page to this file.
    scenarios
        Write a scenario for each finding into this folder.
    minimum
        A workload is down while fewer pods than this serve.
    watch
        How long to watch the cluster after each fault.
    pairs
        The most pairs of nodes to lose together.
    workers
        How many trials run at once; by default one for each core.
    """
    from k8sim import audits

    found = audits.audit(
        *filename or (),
        scenario=scenario,
        seed=seed,
        minimum=minimum,
        watch=watch,
        pairs=pairs,
        workers=workers,
    )
    written = [] if scenarios is None else found.write_scenarios(scenarios)
    if output == "json":
        print_json(found.to_dict())
    else:
        print_lines(found.lines(whole=whole))
    if written:
        print(f"Wrote {len(written):,} scenarios to {scenarios}", file=sys.stderr)
    if report:
        print(f"Wrote {found.report(report)}", file=sys.stderr)
