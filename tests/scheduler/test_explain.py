"""Questions that change nothing: `k8sim explain`, and what the scheduler would do if."""

import json

from msgspec.structs import replace

from k8sim.scheduler import WhatIf
from tests.scheduler.rig import Rig, away_from, priority_class, term, verdict
from tests.support import node, pod

CLUSTER = [
    priority_class("high", 10),
    node("a"),
    node("b"),
    pod("busy", cpu="2", nodeName="a"),
    pod("idle", nodeName="b"),
]


def listing(path, *items):
    path.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
    return path


def test_it_tells_each_pods_fate_in_words(cli, tmp_path):
    urgent = pod("urgent", cpu="4", priorityClassName="high")
    urgent["spec"]["nodeSelector"] = {"kubernetes.io/hostname": "a"}
    pods = pod("small", cpu="1", memory="4Gi"), pod("medium", cpu="3"), pod("huge", cpu="9"), urgent
    code, out, err = cli("explain", "-f", listing(tmp_path / "all.json", *CLUSTER, *pods))
    assert (code, err) == (0, "")
    assert out.splitlines() == [
        "default/small fits on 2 nodes; b is best",
        "  NODE  TOTAL  TAINTS  RESOURCES  BALANCE",
        "  b       471     300         73       98",
        "  a       424     300         49       75",
        "",
        "default/medium fits on b alone",
        "",
        "default/huge cannot be scheduled",
        "  0/2 nodes are available: 2 Insufficient cpu. no new claims to deallocate, preemption: "
        "0/2 nodes are available: 2 Preemption is not helpful for scheduling.",
        "",
        "default/urgent fits on a by preempting default/busy",
        "  0/2 nodes are available: 1 Insufficient cpu, "
        "1 node(s) didn't match Pod's node affinity/selector.",
    ]


def test_with_no_unbound_pod_it_says_so_beside_the_json(cli, tmp_path):
    code, out, err = cli("explain", "-f", listing(tmp_path / "all.json", *CLUSTER), "-o", "json")
    assert (code, json.loads(out)) == (0, [])
    assert "no Pod without a nodeName" in err


def test_a_pod_that_never_reaches_a_node_gets_the_reason():
    def message(*cluster, **spec):
        return verdict(*cluster, pod("p", **spec)).message

    assert message() == "no nodes available to schedule pods"
    assert "no PriorityClass with name x was found" in message(node("a"), priorityClassName="x")
    assert "non-empty scheduling gates" in message(node("a"), schedulingGates=[{"name": "wait"}])
    assert "No scheduler is called other" in message(node("a"), schedulerName="other")


def test_what_if_answers_about_new_nodes_and_moved_pods_and_leaves_no_trace():
    rig = Rig(*CLUSTER, pod("p", cpu="3", affinity=away_from(term("idle"))))
    logged = len(rig.log)
    template = rig.state.nodes["a"].detached()
    template.metadata.name, template.metadata.labels = "new", {"kubernetes.io/hostname": "new"}
    with WhatIf(rig.scheduler) as world:
        waiting = world.pod(rig.pod("p"))
        assert world.feasible(waiting) == []
        world.add_node(template)
        assert world.feasible(waiting) == ["new"]
        world.move(world.pod(replace(rig.pod("busy"), name="copy")), "new")
        world.move(world.pod(rig.pod("idle")), "a")
        assert world.feasible(waiting) == ["b"]
        assert world.feasible(waiting, among=["a", "new"]) == []
    assert WhatIf(rig.scheduler).feasible(waiting) == []
    assert len(rig.log) == logged
    rig.delete("busy")
    assert rig.pod("p").node == "a"
