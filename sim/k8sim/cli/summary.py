"""`k8sim summary`, which is also how `k8sim run` ends."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from k8sim.cli.options import DEFAULT_STORE, RunOption, StoreOption, open_log
from k8sim.cli.printing import print_json, print_lines

if TYPE_CHECKING:
    from k8sim.objectives import Verdict
    from k8sim_events.analysis import Run
    from k8sim_events.analysis.replicas import Minimum


def summary(
    *,
    store: StoreOption = DEFAULT_STORE,
    run: RunOption = None,
    minimum: int = 1,
    output: Annotated[Literal["text", "json"], Parameter(name=["--output", "-o"])] = "text",
) -> None:
    """Say what went wrong in a stored run and why, and whether it met its objectives.

    Parameters
    ----------
    minimum
        A workload is down while fewer pods than this serve.
    output
        JSON has every row of the lists that the text cuts short.
    """
    from k8sim.objectives import review
    from k8sim_events.analysis import Run

    stored = Run(open_log(store, run))
    print_summary(stored, output, minimum, *review(stored))


def print_summary(
    run: "Run",
    output: Literal["text", "json"],
    minimum: "Minimum" = 1,
    verdicts: "Sequence[Verdict]" = (),
    unjudged: str = "",
) -> None:
    import msgspec

    from k8sim.objectives.model import verdict_lines

    found = run.summary(minimum, brief=output == "text")
    if unjudged:
        found.notices.append(unjudged)
    lines = [*found.lines(), *verdict_lines(verdicts)]
    if output == "json":
        whole = msgspec.structs.asdict(found) | ({"objectives": verdicts} if verdicts else {})
        print_json(whole)
    else:
        print_lines(lines)
