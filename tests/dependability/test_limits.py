"""What docs/limits.md states is refused soon, and in little memory."""

import gzip
import json
import subprocess
import sys

import pytest

from tests.support import deployment, node, obj, template

CAP = 1500 * 2**20
"""Of address space, as `ulimit -v` counts it."""
CPU_SECONDS = 60
POOL = {"count": 100, "size": {"cpu": 4, "memory": "16Gi"}}
FLAPPING = {"selector": "", "flap": {"down": "1s", "up": "1s"}}
SCALE = {"at": "1m", "kubectl": "scale deploy/web --replicas=2000000000"}
JOB = {"parallelism": 10**9, "template": template("job", restartPolicy="Never")}
STEP_BOMB = "until: 1h\ntimeline:\n- &s0 {sleep: 1s}\n" + "".join(
    f"- &s{n + 1} {{steps: [{', '.join([f'*s{n}'] * 9)}]}}\n" for n in range(12)
)

CASES = {
    "deep steps": ("until: 1h\ntimeline: " + "[{steps: " * 5000 + "[]" + "}]" * 5000, "100 levels"),
    "deep aliases": (
        "until: 1h\ntimeline:\n- &s0 {sleep: 1s}\n"
        + "".join(f"- &s{n + 1} {{steps: [*s{n}]}}\n" for n in range(300)),
        "100 levels",
    ),
    "steps of aliases": (STEP_BOMB, "aliases expand past the limit"),
    "gzipped manifests": ({"cluster": ["bomb.gz"]}, "unpacks to more than its limit"),
    "gzipped usage": ({"pods": [{"usage": "bomb.gz"}]}, "unpacks to more"),
    "gzipped load": ({"load": [{"workload": "deploy/a", "file": "bomb.gz"}]}, "unpacks to more"),
    "gzipped trace": ({"traces": [{"format": "csv", "files": ["bomb.gz"]}]}, "unpacks to more"),
    "one pool": ({"cluster": [POOL | {"count": 10**9}]}, "100000"),
    "many pools": (
        {"cluster": [POOL | {"pool": f"p{n}", "count": 90_000} for n in range(1000)]},
        "limit of 100,000 nodes",
    ),
    "replicas": ({"cluster": [node("n1"), deployment("web", 2 * 10**9)]}, "limit is 1,000,000"),
    "replicas in all": (
        {"cluster": [deployment(f"web{n}", 900_000) for n in range(100)]},
        "limit is 1,000,000",
    ),
    "scaling": ({"cluster": [deployment("web")], "timeline": [SCALE]}, "limit is 1,000,000"),
    "parallelism": ({"cluster": [obj("Job", "a", "batch/v1", spec=JOB)]}, "limit is 1,000,000"),
    "strikes": (
        {"cluster": [POOL], "faults": [{"fail": {"selector": ""}, "mtbf": "1s", "mttr": "1s"}]},
        "limit is 10,000,000",
    ),
    "flaps": ({"cluster": [POOL], "timeline": [{"at": 0, "fail": FLAPPING}]}, "is 10,000,000"),
    "time": ({"until": "101y"}, "limit of 100 years"),
}
CHILD = f"""
import json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, ({CAP}, {CAP}))
resource.setrlimit(resource.RLIMIT_CPU, ({CPU_SECONDS}, {CPU_SECONDS}))
import k8sim
for name in sys.argv[1:]:
    try:
        k8sim.run(name)
    except k8sim.InputError as error:
        print(json.dumps([name, str(error)]), flush=True)
"""


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    """One capped process meets them all."""
    folder = tmp_path_factory.mktemp("limits")
    (folder / "bomb.gz").write_bytes(gzip.compress(b" " * 2**24) * 512)  # 8 GiB
    for name, (scenario, _) in CASES.items():
        text = scenario if isinstance(scenario, str) else json.dumps({"until": "10y"} | scenario)
        (folder / name).write_text(text)
    command = [sys.executable, "-c", CHILD, *CASES]
    output = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=False).stdout
    return dict(map(json.loads, output.splitlines()))


@pytest.mark.skipif(sys.platform != "linux", reason="it caps the address space")
@pytest.mark.parametrize("name", CASES)
def test_input_past_a_limit_is_refused_under_a_memory_cap(refusals, name):
    assert CASES[name][1] in refusals[name]
