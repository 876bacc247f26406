"""`k8sim run`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from k8sim.cli.options import DEFAULT_STORE, SeedOption, StoreOption


def run(
    scenario: Path = Path("scenario.yaml"),
    /,
    *,
    store: StoreOption = DEFAULT_STORE,
    seed: SeedOption = 0,
    output: Annotated[Literal["text", "json"], Parameter(alias="-o")] = "text",
    verbose: Annotated[bool, Parameter(alias="-v")] = False,
) -> None:
    """Run a scenario, and print a summary.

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

    print_summary(runs.run(scenario, seed=seed, store=store, verbose=verbose), output)
