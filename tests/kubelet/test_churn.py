"""Whatever befalls a node and its pods, the kubelet's reports stay true."""

from hypothesis import given, settings
from hypothesis import strategies as st

from k8sim_events.durations import HOUR, SECOND
from k8sim_events.facts.base import PodEvent
from k8sim_events.facts.nodes import NodeFailed, NodeRecovered
from tests.kubelet.rig import Rig
from tests.support import node, pod

FAULTS = ("power", "network", "kubelet")
SCRIPTS = [
    {"startup": "7s", "shutdown": "9s"},
    {"startup": None, "shutdown": None},
    {"sim": {"run-for": "20s"}, "restartPolicy": "Never"},
    {"sim": {"usage": "[{after: 12s, memory: 3Gi}]"}, "shutdown": "never"},
]
ACTIONS = st.sampled_from([*FAULTS, "create", "create", "delete", "crash"])


@settings(derandomize=True, max_examples=120, deadline=None, database=None)
@given(st.lists(st.tuples(st.sampled_from([0, 1, 8, 70]), ACTIONS, st.integers(0, 3)), max_size=25))
def test_pods_serve_only_on_a_reachable_node_and_settle_once_it_is_well(actions):
    rig = Rig(node("n1", memory="2Gi"))
    sim, state, machine = rig.sim, rig.sim.state, rig.sim.state.machines["n1"]

    def toggle(fault):
        event = NodeRecovered(fault) if fault in machine.faults else NodeFailed(fault)
        sim.emit("Node/n1", event, None)

    def act(number, action, choice):
        pods = list(state.pods.values())
        if action in FAULTS:
            toggle(action)
        elif action == "create":
            rig.create(pod(f"p{number}", nodeName="n1", **SCRIPTS[choice]))
        elif pods and action == "delete":
            rig.api.delete(pods[choice % len(pods)], 1, "test")
        elif pods:
            rig.kubelet.crash(pods[choice % len(pods)], 1)

    time = 0
    for number, (gap, action, choice) in enumerate(actions):
        if gap:
            sim.run_through(time)
            assert machine.reachable or not any(each.serving for each in state.pods.values())
        time += gap * SECOND
        sim.at(time, act, number, action, choice)
    sim.run_through(time)
    for fault in machine.faults:
        toggle(fault)
    sim.run_through(time + HOUR)

    assert state.nodes["n1"].readiness == "True"
    assert all(each.finished or (each.serving and each.ready) for each in state.pods.values())
    assert not any(each.terminating for each in state.pods.values())
    assert all(e.cause < e.seq for e in rig.events if isinstance(e, PodEvent) and e.cause)
