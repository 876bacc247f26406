"""`k8sim report`."""

from pathlib import Path

from k8sim.cli.options import DEFAULT_STORE, RunOption, StoreOption, open_log
from k8sim_events.errors import InputError


def report(
    *,
    out: Path = Path("report.html"),
    store: StoreOption = DEFAULT_STORE,
    run: RunOption = None,
    study: int | None = None,
    minimum: int | None = None,
) -> None:
    """Write one HTML page about a stored run or study, by default the latest. It opens offline.

    Parameters
    ----------
    out
        The file to write.
    study
        Which study of the store.
    minimum
        In a run, a workload is down while fewer pods than this serve; by default 1.
    """
    from k8sim.runs import Run
    from k8sim_events.store.sql import Store
    from k8sim_events.store.studies import StudyStore

    if study is not None and run is not None:
        raise InputError("a report is of a run or of a study; give --run or --study")
    if study is None and (run is not None or not StudyStore(Store(store)).is_newest()):
        written = Run(open_log(store, run)).report(out, 1 if minimum is None else minimum)
    elif minimum is not None:
        raise InputError("a study's minimum is set as it runs: k8sim study --minimum")
    else:
        from k8sim.studies.api import open_study

        written = open_study(store, study).report(out)
    print(f"Wrote {written}")
