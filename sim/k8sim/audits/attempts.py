"""One run of a scenario with so many nodes, and what came of it."""

import msgspec

from k8sim.objectives import Verdict, judge
from k8sim.runner import simulate
from k8sim.scenario.inputs import Inputs
from k8sim.scheduler.travel import unpack
from k8sim_events.analysis import Run
from k8sim_events.errors import InputError
from k8sim_events.wording import some


class Attempt(msgspec.Struct, omit_defaults=True):
    seed: int
    failed: list[Verdict] = []
    error: str = ""
    """Why it could not be run or judged, as when a fault's zone has no node."""
    pending: str = ""
    """The pods that end Pending, and why."""
    failed_steps: list[str] = []
    notices: list[str] = []

    @property
    def held(self) -> bool:
        return not self.failed and not self.error


def attempt(task: tuple[int, bytes, bytes]) -> Attempt:
    """Takes a seed, encoded inputs and packed plugins, so that any process can run it."""
    seed, encoded, plugins = task
    unpack(plugins)
    inputs = Inputs.decode(encoded)
    try:
        log, final = simulate(inputs, seed)
        run = Run(log, final)
        failed = [verdict for verdict in judge(run, inputs.scenario.expect) if not verdict.met]
    except InputError as error:
        return Attempt(seed, error=str(error))
    summary, pending = run.summary(), ""
    if groups := summary.pending:
        owners = some(list(dict.fromkeys(group.owner for group in groups)))
        pending = f"{sum(group.pods for group in groups):,} of {owners}: {groups[0].reason}"
    steps = [step.text for step in summary.steps]
    return Attempt(seed, failed, "", pending, steps, summary.notices)
