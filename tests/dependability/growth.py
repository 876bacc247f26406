"""Memory over a long run with a store: python -m tests.dependability.growth [DAYS]"""

import resource
import sys
import tempfile

from k8sim.runner import simulate
from k8sim.scenario.load import load_inputs
from k8sim_events.durations import DAY
from tests.support import deployment, node, obj, template

JOB = {"spec": {"template": template("tick", sim={"run-for": "10s"}, restartPolicy="Never")}}
CLUSTER = [
    node("n1"),
    deployment("crashing", sim={"run-for": "5s", "exit-code": "1"}),
    obj("CronJob", "tick", "batch/v1", spec={"schedule": "* * * * *", "jobTemplate": JOB}),
]


def report(sim, days):
    def show():
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
        print(f"day {sim.now // DAY}: {sim.seq:,} events, at most {peak} MiB so far", flush=True)

    for tenth in range(1, 11):
        sim.after_anyway(days * DAY * tenth // 10, show)


if __name__ == "__main__":
    length = int(sys.argv[1]) if sys.argv[1:] else 30
    inputs = load_inputs({"until": f"{length}d", "cluster": CLUSTER})
    with tempfile.TemporaryDirectory() as scratch:
        simulate(inputs, store=f"{scratch}/k8sim.db", observe=lambda sim: report(sim, length))
