"""Usage, and what follows from it: throttling, OOM kills and eviction."""

import pytest

from k8sim.kubelet.usage import read_curve
from k8sim_events.errors import InputError
from k8sim_events.facts.containers import ContainerExited, PodDisplaced, UsageChanged
from k8sim_events.facts.nodes import NodeConditionChanged
from tests.kubelet.rig import Rig
from tests.support import events, node, obj, play, pod, pods, seconds, state

MI = 2**20


def limited(name, limits, **options):
    made = pod(name, **options)
    made["spec"]["containers"][0]["resources"]["limits"] = limits
    return made


def test_a_pod_uses_its_requests_and_that_takes_no_event():
    run = play([node("n1"), pod("web")])
    assert pods(run)[0].current_usage == {"cpu": 100, "memory": 64 * MI}
    assert not events(run, UsageChanged)


def test_cpu_beyond_the_limit_is_throttled():
    run = play([node("n1"), limited("web", {"cpu": "500m"}, sim={"usage": "{cpu: 800m}"})])
    [web] = pods(run)
    assert (web.current_usage["cpu"], web.throttled_millis, web.ready) == (500, 300, True)


def test_a_leak_is_killed_at_the_limit_and_begins_again():
    leak = [{"after": "1m", "memory": "100Mi"}, {"after": "2m", "memory": "300Mi"}]
    web = limited("web", {"memory": "256Mi"})
    run = play([node("n1"), web], pods=[{"usage": leak}], until="5m")
    kills = [(e.time / 1e6, e.reason, e.exit_code) for e in events(run, ContainerExited)]
    assert kills == [(120, "OOMKilled", 137), (241, "OOMKilled", 137)]
    used = [each.usage["memory"] // MI for each in events(run, UsageChanged)]
    assert used == [100, 256, 64, 100, 256, 64]


def test_a_file_gives_usage_on_the_scenarios_clock(tmp_path):
    (tmp_path / "day.csv").write_text("at,cpu,memory\n0s,200m,1Gi\n1m,200m,\n2m,300m,\n")
    behaviours = [{"usage": str(tmp_path / "day.csv")}]
    run = play([node("n1")], ("90s", [pod("web")]), pods=behaviours)
    assert [(each.time / 1e6, each.usage) for each in events(run, UsageChanged)] == [
        (90, {"cpu": 200, "memory": 1024 * MI}),
        (120, {"cpu": 300, "memory": 1024 * MI}),
    ]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "line 1: the header"),
        ("time,cpu\n0s,1\n", "line 1: the header"),
        ("at,cpu\n0s,1\n1m,x\n", "line 3: 'x' is not a quantity"),
        ("at,cpu\n0s,1,2\n", "line 2: it has more cells"),
    ],
)
def test_a_bad_file_is_refused_by_line(text, complaint):
    with pytest.raises(InputError, match=f"day.csv, {complaint}"):
        read_curve(text, "day.csv")


def test_usage_can_be_set_from_outside_and_taken_back():
    rig = Rig(node("n1"), pod("web", nodeName="n1"))
    web = rig.sim.state.pods["Pod/default/web"]
    for usage, cpu in (({"cpu": 900}, 900), (None, 100)):
        rig.kubelet.set_usage(web, usage, cause=1)
        rig.sim.run_through(0)
        assert web.current_usage["cpu"] == cpu


def hog(name, request, use, **spec):
    return pod(name, memory=request, sim={"usage": f"[{{after: 1m, memory: {use}}}]"}, **spec)


def test_eviction_goes_by_excess_then_priority_then_size_until_there_is_room():
    high = obj("PriorityClass", "high", "scheduling.k8s.io/v1", value=100)
    cluster = [
        node("n1", memory="8Gi"),
        high,
        hog("within", "4Gi", "4Gi"),
        hog("important", "100Mi", "5Gi", priorityClassName="high"),
        hog("little", "100Mi", "200Mi"),
        hog("greedy", "1Gi", "2Gi"),
    ]
    run = play(cluster)
    evicted = events(run, PodDisplaced)
    assert [each.subject.rpartition("/")[2] for each in evicted] == [
        "greedy",
        "little",
        "important",
    ]
    assert 60e6 < evicted[0].time <= 70e6
    assert evicted[0].message.endswith(
        "Container main was using 2Gi, request is 1Gi, has larger consumption of memory. "
    )
    greedy = state(run).pods["Pod/default/greedy"]
    assert (greedy.phase, greedy.reason) == ("Failed", "Evicted")
    assert greedy.disruption == "TerminationByKubelet"


def test_pressure_taints_the_node_for_five_minutes_more():
    run = play([node("n1", memory="1Gi"), hog("hog", "100Mi", "2Gi")])
    changes = [e for e in events(run, NodeConditionChanged) if e.condition == "MemoryPressure"]
    began, ended = changes[-2:]
    assert (began.status, ended.status, ended.time - began.time) == ("True", "False", 301e6)
    taints = [[t.key for t in state(run, at).nodes["n1"].spec.taints] for at in ("2m", "7m")]
    assert taints == [["node.kubernetes.io/memory-pressure"], []]


def test_a_node_that_is_full_by_requests_is_under_no_pressure():
    full = pod("full", memory="1Gi", sim={"usage": "{cpu: 2}"})
    assert not events(play([node("n1", memory="1Gi"), full]), PodDisplaced)


def test_a_full_disk_evicts_and_then_bars_newcomers():
    logs = pod("logs", sim={"usage": "{ephemeral-storage: 20Gi}"})
    cluster = [node("n1", room={"ephemeral-storage": "10Gi"}), logs]
    run = play(cluster, ("1m", [pod("new", nodeName="n1")]))
    assert [each.message[:48] for each in pods(run)] == [
        "The node was low on resource: ephemeral-storage.",
        "Pod was rejected: The node had condition: [DiskP",
    ]


def test_a_pod_over_its_own_disk_limit_is_evicted():
    logs = limited("logs", {"ephemeral-storage": "1Gi"}, sim={"usage": "{ephemeral-storage: 2Gi}"})
    run = play([node("n1", room={"ephemeral-storage": "10Gi"}), logs])
    assert len(seconds(run, PodDisplaced)) == 1
    assert pods(run)[0].message.startswith("Pod ephemeral local storage usage exceeds")
