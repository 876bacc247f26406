"""`k8sim fork`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from k8sim.cli.options import DEFAULT_STORE, RunOption, StoreOption, open_log
from k8sim_events.errors import InputError


def fork(
    *,
    at: str,
    kubectl: list[str] | None = None,
    steps: Path | None = None,
    until: str | None = None,
    skip_later: bool = False,
    store: StoreOption = DEFAULT_STORE,
    run: RunOption = None,
    output: Annotated[Literal["text", "json"], Parameter(alias="-o")] = "text",
) -> None:
    """Branch a stored run into a new one with the same past and another future.

    Parameters
    ----------
    at
        The simulated time at which the two part.
    kubectl
        A command to run at that time. May be repeated.
    steps
        A YAML file with a list of steps, written as in a scenario's timeline.
    until
        The end of the new run; by default that of the old one.
    skip_later
        Leave out the old run's own steps from that time on.
    output
        The summary's form.
    """
    from k8sim.cli.summary import print_summary
    from k8sim.manifests.text import load_spelt
    from k8sim.runs import Run

    listed = load_spelt(steps, str(steps)) if steps else []
    if not isinstance(listed, list):
        raise InputError(f"{steps}: write a list of steps, as under a scenario's `timeline:`")
    forked = Run(open_log(store, run)).fork(
        at,
        [*(kubectl or ()), *listed],
        until=until,
        skip_later=skip_later,
        store=store,
        folder=steps.parent if steps else ".",
    )
    print_summary(forked, output)
