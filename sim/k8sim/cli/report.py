"""`k8sim report`."""

from pathlib import Path

from k8sim.cli.options import DEFAULT_STORE, RunOption, StoreOption, open_log


def report(
    *,
    out: Path = Path("report.html"),
    store: StoreOption = DEFAULT_STORE,
    run: RunOption = None,
    minimum: int = 1,
) -> None:
    """Write one HTML page about a stored run. It opens offline.

    Parameters
    ----------
    out
        The file to write.
    minimum
        A workload is down while fewer pods than this serve.
    """
    from k8sim.runs import Run

    print(f"Wrote {Run(open_log(store, run)).report(out, minimum)}")
