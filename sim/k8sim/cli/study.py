"""`k8sim study`."""

import sys
import warnings
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from k8sim.cli.options import DEFAULT_STORE, StoreOption
from k8sim.cli.printing import print_json
from k8sim_events.errors import InputError

TRIALS_CRASHED = 1


def study(
    scenario: Path = Path("scenario.yaml"),
    /,
    *,
    trials: int | None = None,
    seed: int = 0,
    vary: list[str] | None = None,
    minimum: list[str] | None = None,
    precision: str | None = None,
    workers: int | None = None,
    dask: str | None = None,
    store: StoreOption = DEFAULT_STORE,
    output: Annotated[Literal["text", "json"], Parameter(alias="-o")] = "text",
) -> None:
    """Run a scenario many times, and give availability with error bars.

    Trials that the store holds are not run again, so the same command resumes a study.

    Parameters
    ----------
    scenario
        The scenario file.
    trials
        How many seeds of each variant: 100, or with --precision at most 10,000.
    seed
        The same inputs and seed give the same trials.
    vary
        An axis of variants, such as `deployment/web:spec.replicas=2,3,4` or `faults.0.mttr=1h,6h`.
        May be repeated.
    minimum
        A workload is down while fewer pods than this serve: `2` for all, or `web=2`, repeated.
    precision
        Stop once every availability is known this closely, such as 0.01%.
    workers
        How many local processes; by default one for each core.
    dask
        The address of a Dask scheduler, whose workers run the trials.
    output
        JSON has a row for each workload and variant.
    """
    from k8sim.studies import api, findings
    from k8sim.studies.variants import parse_axis

    axes = dict(map(parse_axis, vary or ()))
    if len(axes) < len(vary or ()):
        raise InputError("--vary names one path twice; list its values once, with commas")
    try:
        with warnings.catch_warnings(action="ignore", category=api.CrashWarning):
            result = api.study(
                scenario,
                trials,
                seed=seed,
                vary=axes,
                minimum=_minimum(minimum or ["1"]),
                precision=precision,
                store=store,
                workers=workers,
                dask=dask,
            )
    except KeyboardInterrupt:
        print("k8sim: finished trials are kept; run the same command to go on", file=sys.stderr)
        raise
    if output == "json":
        print_json(result.records())
        for line in (*findings.cautions(result), *result.notices()):
            print(f"k8sim: {line}", file=sys.stderr)
    else:
        print(result)
    if not result.crashes().is_empty():
        sys.exit(TRIALS_CRASHED)


def _minimum(given: list[str]) -> int | dict[str, int]:
    try:
        if len(given) == 1 and "=" not in given[0]:
            return int(given[0])
        return {name: int(count) for name, count in (each.split("=") for each in given)}
    except ValueError:
        raise InputError("--minimum takes one number, or NAME=NUMBER for each workload") from None
