"""Memory over a long run with a store: python -m tests.dependability.growth [DAYS]"""

import resource
import sys
import tempfile

from k8sim.runs import play
from k8sim.scenario.load import load_inputs
from k8sim_events.durations import DAY
from tests.support import deployment, node, obj, template

JOB = {"spec": {"template": template("tick", sim={"run-for": "10s"}, restartPolicy="Never")}}
CLUSTER = [
    node("n1"),
    deployment("crashing", sim={"run-for": "5s", "exit-code": "1"}),
    obj("CronJob", "tick", "batch/v1", spec={"schedule": "* * * * *", "jobTemplate": JOB}),
]


def show(stage):
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    print(f"{stage}: at most {peak} MiB so far", flush=True)


def watch(sim, days):
    for tenth in range(1, 11):
        time = days * DAY * tenth // 10
        sim.after_anyway(time, lambda: show(f"day {sim.now // DAY}, {sim.seq:,} events"))


if __name__ == "__main__":
    length = int(sys.argv[1]) if sys.argv[1:] else 30
    inputs = load_inputs({"until": f"{length}d", "cluster": CLUSTER})
    with tempfile.TemporaryDirectory() as scratch:
        run = play(inputs, 0, f"{scratch}/k8sim.db", lambda sim: watch(sim, length))
        print(run.summary(brief=True))
        show("the summary")
