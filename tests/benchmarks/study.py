"""Times a study: `python -m tests.benchmarks.study [TRIALS] [WORKERS]`.

Each trial is 30 days of 100 nodes and 500 pods. A node fails every 30 days, on average.
"""

import sys
import time

import k8sim
from tests.support import deployment

SCENARIO = {
    "until": "30d",
    "cluster": [
        {"count": 100, "size": {"cpu": 8, "memory": "32Gi"}, "zones": ["a", "b", "c"]},
        *(deployment(f"app-{n}", 10, cpu="500m", memory="1Gi", startup="20s") for n in range(50)),
    ],
    "faults": [{"fail": {"selector": "pool=node"}, "mtbf": "30d", "mttr": "4h"}],
}

if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 1000
    workers = int(sys.argv[2]) if sys.argv[2:] else None
    began = time.perf_counter()
    study = k8sim.study(SCENARIO, trials=trials, workers=workers)
    print(study)
    print(f"{trials:,} trials in {time.perf_counter() - began:.1f} s")
