"""Running and opening studies."""

import hashlib
import math
import warnings
import zlib
from collections.abc import Iterator, Mapping

import msgspec

from k8sim import parallel
from k8sim.edition import edition
from k8sim.runs import Location
from k8sim.scenario.load import ScenarioLike
from k8sim.scenario.warm_up import warmed_up
from k8sim.scheduler import travel
from k8sim.studies.ledger import Ledger
from k8sim.studies.result import Study
from k8sim.studies.trial import Plan, run_trial
from k8sim.studies.variants import Grid, variants_of
from k8sim.watching import progress_bar
from k8sim_events import __version__
from k8sim_events.arguments import whole_number
from k8sim_events.errors import InputError
from k8sim_events.store.sql import Store
from k8sim_events.store.studies import StudyInfo, VariantInfo

MOST_TRIALS = 1_000_000
"""Study seed S gives its trials the seeds from S million on, so no two studies share one."""
_MOST_SEED = 2**63 // MOST_TRIALS - 1
_FIRST_ROUND = 50


class CrashWarning(UserWarning):
    """Some of a study's trials crashed, so its figures rest on the others."""


def study(
    scenario: ScenarioLike,
    trials: int | None = None,
    *,
    seed: int = 0,
    vary: Grid | None = None,
    minimum: int | Mapping[str, int] = 1,
    precision: float | str | None = None,
    store: Location | None = None,
    workers: int | None = None,
    dask: str | None = None,
) -> Study:
    """Run `trials` seeds, by default 100, of each variant of a scenario.

    `vary` adds axes to the scenario's `variants`: `{"deployment/web:spec.replicas": [2, 3]}`.
    With a `precision` such as `"0.01%"`, it stops once every availability is known that closely,
    and `trials`, by default 10,000, is the most that it runs. Trials that `store` holds already are
    not run again. They run on `workers` processes, by default one a core, or on a `dask` cluster.
    """
    wanted = None if precision is None else _precision(precision)
    trials = (10_000 if wanted else 100) if trials is None else trials
    trials = whole_number("trials", trials, 1, MOST_TRIALS)
    seed = whole_number("the seed", seed, 0, _MOST_SEED)
    info = StudyInfo(0, "", seed * MOST_TRIALS, trials, wanted, [], __version__)
    plans, plugins = _plan(
        info, scenario, vary, dict(minimum) if isinstance(minimum, Mapping) else minimum
    )
    ledger = Ledger(info, plans, None if store is None else Store(store))
    try:
        with parallel.workers(workers, dask) as pool:
            result = _conduct(ledger, plugins, pool)
    finally:
        ledger.save()
    if ledger.crashes:
        message = f"{len(ledger.crashes):,} trials crashed; see crashes()"
        warnings.warn(message, CrashWarning, stacklevel=2)
    return result


def open_study(store: Location = "k8sim.db", study: int | None = None) -> Study:
    """A stored study, finished or not: by default, the latest."""
    number = None if study is None else whole_number("study", study)
    return Study(Ledger.read(Store(store), number))


def _plan(
    info: StudyInfo, scenario: ScenarioLike, vary: Grid | None, minimum: int | dict[str, int]
) -> tuple[dict[str, bytes], dict[str, bytes]]:
    """Fill in the study's name and variants. Returns their plans and plugins, by digest."""
    plans, plugins = {}, {}
    for variant in variants_of(scenario, vary):
        inputs = warmed_up(variant.inputs)
        plan = msgspec.json.encode(Plan(inputs, minimum))
        code = edition() + travel.fingerprint(inputs.scheduler)
        digest = hashlib.sha256(code.encode() + plan).hexdigest()[:32]
        plans[digest], plugins[digest] = zlib.compress(plan, 1), travel.pack(inputs.scheduler)
        info.name = inputs.scenario.name
        info.variants.append(VariantInfo(variant.name, variant.choices, digest))
    return plans, plugins


def _conduct(ledger: Ledger, plugins: dict[str, bytes], pool: parallel.Workers) -> Study:
    info = ledger.info
    total, ran = info.trials * len(info.variants), 0
    stored = sum(map(len, ledger.summaries.values()))
    with progress_bar(info.name, total) as advance:
        for count in _rounds(info.trials, info.precision):
            info.trials = count
            missing = (each._replace(plugins=plugins[each.digest]) for each in ledger.missing())
            for trial, outcome in pool.map(run_trial, missing):
                ledger.add(trial, outcome)
                ran += 1
                advance(stored + ran, f"{stored + ran:,} of {total:,} trials")
            result = Study(ledger, reused=count * len(info.variants) - ran)
            if info.precision and result.precision <= info.precision:
                break
    return result


def _rounds(trials: int, precision: float | None) -> Iterator[int]:
    """Precision is judged at set counts, so where a study stops never depends on its workers."""
    count = _FIRST_ROUND if precision else trials
    while count < trials:
        yield count
        count = math.ceil(count * 1.5)
    yield trials


def _precision(given: float | str) -> float:
    try:
        text = str(given)
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = 0
    if not 0 < share < 1:
        raise InputError(f"precision is {given!r}; give a share of time, such as 0.01% or 0.0001")
    return share
