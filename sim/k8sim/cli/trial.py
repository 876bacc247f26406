"""`k8sim trial`."""

import sys
import warnings
from typing import Annotated, Literal

from cyclopts import Parameter

from k8sim.cli.options import DEFAULT_STORE, StoreOption


def trial(
    seed: int,
    /,
    *,
    variant: str = "1",
    study: int | None = None,
    store: StoreOption = DEFAULT_STORE,
    output: Annotated[Literal["text", "json"], Parameter(alias="-o")] = "text",
) -> None:
    """Run one trial of a stored study again, and store its full log as a run.

    Parameters
    ----------
    seed
        The trial's seed, as the study names it.
    variant
        Its name, or its number from 1.
    study
        Which study of the store; by default the latest.
    output
        The summary's form.
    """
    from k8sim.cli.summary import print_summary
    from k8sim.objectives import judge
    from k8sim.studies.api import open_study
    from k8sim.studies.result import StaleWarning

    found = open_study(store, study)
    with warnings.catch_warnings(record=True, action="always", category=StaleWarning) as told:
        run = found.rerun(seed, variant, store=store)
    print_summary(run, output, found.plan(variant).minimum, judge(run))
    for each in told:
        print(f"k8sim: {each.message}", file=sys.stderr)
