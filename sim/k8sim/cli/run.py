"""`k8sim run`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from k8sim.cli.options import DEFAULT_STORE, SeedOption, StoreOption

OBJECTIVE_FAILED = 1


def run(
    scenario: Path = Path("scenario.yaml"),
    /,
    *,
    store: StoreOption = DEFAULT_STORE,
    seed: SeedOption = 0,
    output: Annotated[Literal["text", "json"], Parameter(alias="-o")] = "text",
    verbose: Annotated[bool, Parameter(alias="-v")] = False,
) -> None:
    """Run a scenario, and print a summary. Exits with 1 if an objective under `expect` fails.

    Parameters
    ----------
    scenario
        The scenario file.
    output
        The summary's form.
    verbose
        Log each event to stderr.
    """
    from k8sim import runs
    from k8sim.cli.summary import print_summary
    from k8sim_events.errors import located

    played = runs.run(scenario, seed=seed, store=store, verbose=verbose)
    with located(scenario.name):
        verdicts = played.objectives()
    print_summary(played, output, verdicts=verdicts)
    if not all(verdict.met for verdict in verdicts):
        sys.exit(OBJECTIVE_FAILED)
