"""Whatever is done to workloads, once it stops they come to what their specs say."""

from hypothesis import given, settings
from hypothesis import strategies as st

from k8sim_events.facts.workloads import RolloutCompleted, RolloutStarted
from k8sim_events.objects.workloads import DaemonSet, Deployment, StatefulSet
from tests.controllers.workload_support import NODES, find, job, patch, quota
from tests.support import deployment, events, play, state, workload

TIMES = {"startup": "4s", "shutdown": "3s"}
SURGE = {"updateStrategy": {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}}}
CLUSTER = [
    *NODES,
    deployment("web", 4, spec={"minReadySeconds": 3}, **TIMES),
    deployment("solo", 2, spec={"strategy": {"type": "Recreate"}}, **TIMES),
    workload("StatefulSet", "db", 3, {"minReadySeconds": 2}, **TIMES),
    workload("StatefulSet", "cache", 3, {"podManagementPolicy": "Parallel"}, **TIMES),
    workload("DaemonSet", "agent", **TIMES),
    workload("DaemonSet", "proxy", spec=SURGE, **TIMES),
    job(completions=20, parallelism=3, completionMode="Indexed", backoffLimit=999, shutdown="3s"),
]
SCALABLE = ["deploy/web", "deploy/solo", "sts/db", "sts/cache"]
ROLLING = " ".join([*SCALABLE, "ds/agent", "ds/proxy"])
node_names = st.sampled_from(["n1", "n2", "n3"])
actions = st.one_of(
    st.builds(f"scale {' '.join(SCALABLE)} --replicas={{}}".format, st.integers(0, 6)),
    st.builds(f"set image {ROLLING} main=app:v{{}}".format, st.integers(1, 3)),
    st.builds("delete pod --field-selector=spec.nodeName={} --wait=false".format, node_names),
    st.builds("taint node {} out:NoExecute --overwrite".format, node_names),
    st.builds(lambda n: patch("job/work", parallelism=n), st.integers(1, 5)),
    st.builds(lambda name: {"fail": {"nodes": [name], "for": "7m"}}, node_names),
    st.sampled_from(
        [
            "rollout undo deploy/web sts/db ds/proxy",
            "rollout pause deploy/web",
            "delete rs --all",
            "delete controllerrevisions --all",
            patch("job/work", suspend=True),
            [quota(pods="15")],
        ]
    ),
)
CALM = [
    ("30m", "taint node --all out-"),
    ("30m", "delete quota --all"),
    ("30m", "rollout resume deploy/web"),
    ("30m", patch("job/work", suspend=False)),
]


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 12), actions), min_size=3, max_size=10))
def test_every_workload_comes_to_rest_as_specified(moves):
    steps, now = [], 1
    for wait, action in moves:
        now += wait
        steps.append(
            {"at": f"{now}s", **action} if isinstance(action, dict) else (f"{now}s", action)
        )
    run = play(CLUSTER, *steps, *CALM, until="3h")
    end = state(run)
    for owner in (*end.all(Deployment), *end.all(StatefulSet), *end.all(DaemonSet)):
        own = [pod for pod in end.pods.values() if pod.workload == owner.ref]
        assert len(own) == getattr(owner.spec, "replicas", len(NODES)), owner.ref
        image = owner.spec.template.spec.containers[0].image
        assert all(pod.serving and pod.spec.containers[0].image == image for pod in own), owner.ref
        last = events(run, (RolloutStarted, RolloutCompleted), owner.ref)[-1]
        assert isinstance(last, RolloutCompleted), owner.ref
    assert find(run, "Job", "work").status.completed_indexes == "0-19"
