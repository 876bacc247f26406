"""Play random scenarios under the invariants: `python -m tests.simulation.soak FIRST LAST`."""

import sys
import traceback

from k8sim.runner import simulate
from k8sim.scenario.load import load_inputs
from k8sim_events.facts.control_plane import CONTROL_PLANE
from k8sim_events.state.snapshot import Snapshot
from tests.simulation.invariants import Watchdog, unsettled
from tests.simulation.scenarios import random_scenario


def check(seed, store=None):
    log, live = simulate(load_inputs(random_scenario(seed)), seed, store, Watchdog)
    folded = log.state_at()
    assert Snapshot.of(folded) == Snapshot.of(live), f"seed {seed}: the fold differs"
    assert unsettled(folded) == [], f"seed {seed}: {unsettled(folded)}"
    turns = len(list(log.events(subject=CONTROL_PLANE)))
    assert turns % 2 == 0, f"seed {seed}: the control plane never came back"
    return log


def main(first, last):
    failed = 0
    for seed in range(first, last + 1):
        try:
            check(seed)
        except Exception as error:
            failed += 1
            while error.__cause__:
                error = error.__cause__
            place = traceback.extract_tb(error.__traceback__)[-1]
            print(f"seed {seed}: {error!r:.300} ({place.name}, line {place.lineno})", flush=True)
    print(f"{last - first + 1 - failed} passed, {failed} failed")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
