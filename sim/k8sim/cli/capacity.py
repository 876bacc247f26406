"""`k8sim capacity`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from k8sim.cli.printing import print_json, print_lines


def capacity(
    scenario: Path = Path("scenario.yaml"),
    /,
    *,
    pool: str | None = None,
    trials: int | None = None,
    seed: int = 0,
    most: int | None = None,
    workers: int | None = None,
    output: Annotated[Literal["text", "json"], Parameter(alias="-o")] = "text",
) -> None:
    """Find the fewest nodes with which a scenario's objectives hold. Exits with 1 if none do.

    Parameters
    ----------
    scenario
        A scenario with a node pool and `expect`.
    pool
        The pool to resize, if there are several.
    trials
        A count holds if the objectives are met with each of this many seeds: 3, or 59 if faults
        are random or seeds disagree.
    seed
        The first seed.
    most
        The largest count to try; by default four times the scenario's, and at least 16.
    workers
        How many seeds run at once; by default one for each core.
    output
        The result's form.
    """
    from k8sim import audits

    found = audits.capacity(
        scenario, pool=pool, trials=trials, seed=seed, most=most, workers=workers
    )
    if output == "json":
        print_json(found)
    else:
        print_lines(found.lines())
    if found.fewest is None:
        sys.exit(1)
