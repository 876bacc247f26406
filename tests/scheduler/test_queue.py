"""The order of attempts, their pace, and what wakes a pod that did not fit."""

import pytest

from k8sim.scheduler.wakeups import Wakeups
from k8sim_events.durations import SECOND
from k8sim_events.facts.nodes import NodeCordoned, NodeUncordoned, NodeUntainted
from k8sim_events.facts.objects import Relabelled
from k8sim_events.facts.pods import PodBound, PodFinished, PodUnschedulable
from k8sim_events.facts.run import NoticeRaised
from k8sim_events.objects.node import HOSTNAME, ZONE
from k8sim_events.objects.placement import Taint
from tests.scheduler.rig import Rig, away_from, near, priority_class, spread, term
from tests.support import events, node, play, pod, seconds


def full(name="n", **options):
    return node(name, **options), pod(f"on-{name}", cpu="4", nodeName=name)


def test_higher_priority_goes_first_and_then_the_order_of_arrival():
    urgent = pod("urgent", priorityClassName="high")
    rig = Rig(priority_class("high", 10), node("n"), pod("z"), pod("a"), urgent)
    assert list(rig.binds()) == ["urgent", "z", "a"]


def test_a_bind_is_caused_by_the_pods_creation_and_names_what_let_it_through():
    rig = Rig(*full(), pod("p"))
    rig.wait("1m")
    finished = rig.emit("Pod/default/on-n", PodFinished(0))
    [bound] = rig.events(PodBound, "p")
    assert (bound.time, bound.cause, bound.unblocked_by) == (60 * SECOND, bound.born, finished)


def test_freed_room_goes_to_the_first_pods_that_fit_it():
    sizes = {"huge": "5", "first": "3", "second": "2", "third": "1", "fourth": "1"}
    rig = Rig(*full(), *(pod(name, "job", cpu=cpu) for name, cpu in sizes.items()))
    rig.delete("on-n")
    assert list(rig.binds()) == ["first", "third"]


@pytest.mark.parametrize(
    ("connection", "last"), [({}, 2), ({"qps": 10, "burst": 150}, 5), ({"qps": -1}, 0)]
)
def test_binds_keep_to_the_clients_rate_limit(connection, last):
    pods = (pod(f"p{n}", "job", cpu="1m") for n in range(200))
    rig = Rig(node("a"), node("b"), *pods, paced=True, config={"clientConnection": connection})
    rig.wait("1m")
    times = list(rig.binds().values())
    assert (len(times), times[99], times[-1]) == (200, 0, last)


def test_room_held_for_a_bind_that_waits_its_turn_is_given_up_with_the_pod():
    slow = {"clientConnection": {"qps": 0.1, "burst": 1}}
    pods = pod("first", cpu="1"), pod("held", cpu="3"), pod("late", cpu="3")
    rig = Rig(node("n"), *pods, paced=True, config=slow)
    assert "Insufficient cpu" in rig.pod("late").unschedulable
    rig.delete("held")
    rig.wait("1m")
    assert list(rig.binds()) == ["first", "late"]


def test_a_pod_whose_node_is_deleted_before_its_bind_goes_elsewhere():
    slow = {"clientConnection": {"qps": 0.1, "burst": 1}}
    rig = Rig(node("big", cpu=64), node("small"), pod("a"), pod("b"), paced=True, config=slow)
    rig.api.delete(rig.state.nodes["big"], 1, "test")
    rig.wait("1m")
    assert rig.pod("b").node == "small"


def test_a_new_pod_passes_one_that_is_backing_off():
    def winner(pause):
        rig = Rig(*full(), pod("old", cpu="4"))
        rig.wait(pause)
        rig.api.delete(rig.pod("on-n"), 1, "test", 0)
        rig.add(pod("new", cpu="4"))
        return list(rig.binds())

    assert (winner("500ms"), winner("3s")) == (["new"], ["old"])


def test_without_nodes_a_pod_retries_after_each_back_off():
    rig = Rig(pod("p"))
    assert rig.pod("p").unschedulable == "no nodes available to schedule pods"
    rig.wait("1h")
    rig.add(node("n"))
    rig.wait("1m")
    assert rig.binds() == {"p": 3605}  # 1, 3, 7, 15, 25 and so on


def test_a_gated_pod_is_not_attempted_until_its_last_gate_goes():
    gated = pod("p", schedulingGates=[{"name": "example.com/wait"}])
    opened = """patch pod p -p '{"spec":{"schedulingGates":null}}' --type merge"""
    run = play([node("n"), gated], ("1m", opened))
    assert (seconds(run, PodBound), events(run, PodUnschedulable)) == ([60], [])


def test_a_pod_of_an_unknown_scheduler_stays_pending_with_a_notice():
    rig = Rig(node("n"), pod("p", schedulerName="volcano"), pod("q", schedulerName="volcano"))
    [notice] = rig.events(NoticeRaised)
    assert "volcano" in notice.message
    assert rig.binds() == {}


def test_a_node_that_joins_tainted_takes_a_waiting_pod_once_it_is_not():
    rig = Rig(*full(), pod("p"))
    rig.add(node("new", taints=[{"key": "starting", "effect": "NoSchedule"}]))
    rig.wait("10s")
    rig.emit("Node/new", NodeUntainted(Taint("starting", "NoSchedule")))
    assert rig.binds() == {"p": 10}


def test_a_pod_wakes_when_its_friend_is_bound_or_its_enemy_is_gone():
    rig = Rig(node("n"), pod("enemy"), pod("shy", affinity=away_from(term("enemy"))))
    rig.add(pod("fond", affinity=near(term("friend"))))
    rig.wait("10s")
    rig.add(pod("friend"))
    rig.wait("10s")
    rig.delete("enemy")
    assert rig.binds() == {"enemy": 0, "friend": 10, "fond": 10, "shy": 20}


@pytest.mark.parametrize(("gone_at", "bound_at"), [("10s", 330), ("400s", 660)])
def test_a_pod_kept_off_by_anothers_anti_affinity_waits_for_the_flush(gone_at, bound_at):
    rig = Rig(node("n"), pod("hermit", nodeName="n", affinity=away_from(term("p"))), pod("p"))
    rig.wait(gone_at)
    rig.delete("hermit")
    rig.wait("1h")
    assert rig.binds() == {"p": bound_at}


def test_skew_holds_a_pod_until_a_sibling_is_gone_and_not_just_terminating():
    rig = Rig(node("a", zone="a"), *full("b", zone="b"), pod("old", "web", nodeName="a"))
    rig.add(pod("new", "web", topologySpreadConstraints=spread("web", ZONE)))
    rig.delete("old", 30)
    rig.wait("1m")
    assert rig.binds() == {"new": 30}


def test_a_bind_in_the_emptiest_zone_lets_pods_into_the_others():
    web = {"app": "web", "topologySpreadConstraints": spread("web", ZONE)}
    rig = Rig(node("a", zone="a"), *full("b", zone="b"), *(pod(f"w{n}", **web) for n in range(3)))
    assert list(rig.binds()) == ["w0"]
    rig.add(pod("x", "web", nodeName="b"), pod("y", "web", nodeName="b"))
    assert list(rig.binds()) == ["w0", "w1", "w2"]


def test_a_message_stops_naming_an_obstacle_as_soon_as_it_is_gone():
    rig = Rig(*full())
    rig.emit("Node/n", NodeCordoned())
    rig.add(pod("p"))
    assert "1 node(s) were unschedulable" in rig.pod("p").unschedulable
    rig.emit("Node/n", NodeUncordoned())
    assert "1 Insufficient cpu" in rig.pod("p").unschedulable


def test_a_message_catches_up_with_the_nodes_at_the_flush():
    rig = Rig(*full(), pod("p"))
    rig.emit("Node/n", NodeCordoned())
    rig.wait("1h")
    assert [event.time / SECOND for event in rig.events(PodUnschedulable)] == [0, 330]
    assert "1 node(s) were unschedulable" in rig.pod("p").unschedulable
    rig.delete("on-n")
    rig.emit("Node/n", NodeUncordoned())
    assert rig.binds() == {"p": 3600}


def test_a_pending_pod_leaves_nothing_on_the_clock():
    rig = Rig(*full(), pod("p"), pod("fond", affinity=near(term("nobody"))))
    rig.emit("Node/n", NodeCordoned())
    rig.wait("6m")
    assert rig.sim.env.peek() == float("inf")


def test_a_finishing_pod_costs_one_attempt_however_many_wait(attempts):
    elsewhere = (pod(f"gpu-{n}", cpu=f"{n + 1}m", nodeSelector={"gpu": "yes"}) for n in range(300))
    waiting = (pod(f"job-{n}", cpu=f"{3000 + n}m") for n in range(300))
    rig = Rig(*full(), *elsewhere, *waiting)
    attempts.clear()
    for name in ("on-n", "job-0", "job-1"):
        rig.delete(name)
        rig.wait("1h")
    assert attempts == ["job-0", "job-1", "job-2"]


def held_by_spread(key):
    """150 apps, each with a pod on `a`, and another that only the cordoned `b` would even out."""
    rig = Rig(node("a", 99, "99Gi", zone="a", room={"pods": "500"}), node("b", zone="b"))
    rig.emit("Node/b", NodeCordoned())
    for app in (f"app-{n}" for n in range(150)):
        rules = spread(app, key)
        rig.add(*(pod(f"{app}-{n}", app, topologySpreadConstraints=rules) for n in (0, 1)))
    assert len(rig.binds()) == 150
    return rig


def test_nodes_that_come_and_go_in_a_crowded_zone_cost_nothing_to_the_pods_kept_out(
    attempts, monkeypatch
):
    rig, judged, blocker = held_by_spread(ZONE), [], Wakeups._blocker
    monkeypatch.setattr(Wakeups, "_blocker", lambda *args: judged.append(1) or blocker(*args))
    attempts.clear()
    for n in range(20):
        rig.add(node(f"more-{n}", zone="a"))
    for n in range(20):
        rig.api.delete(rig.state.nodes[f"more-{n}"], 1, "test")
        rig.wait("10m")
    assert (attempts, len(judged)) == ([], 150)
    rig.add(node("relief", cpu=99, zone="b", room={"pods": "500"}))
    assert len(rig.binds()) == 300


def test_pods_go_ahead_when_the_last_of_the_emptiest_nodes_leaves(attempts):
    rig = held_by_spread(HOSTNAME)
    rig.add(*(node(f"idle-{n}", unschedulable=True) for n in range(40)))
    attempts.clear()
    for name in ["b", *(f"idle-{n}" for n in range(40))]:
        assert len(rig.binds()) == 150
        rig.api.delete(rig.state.nodes[name], 1, "test")
        rig.wait("0s")
    assert len(rig.binds()) == 300
    assert len(attempts) < 150 * 8  # of 41 departures, a few meet the node that a pod watches


def test_a_hermit_leaving_one_node_opens_the_rest_of_its_zone():
    hermit = pod("hermit", nodeName="tiny", affinity=away_from(term("p", ZONE)))
    rig = Rig(node("tiny", 1, zone="a"), node("n", zone="a"), hermit, pod("p", cpu="2"))
    rig.wait("10s")
    rig.delete("hermit")
    assert rig.binds() == {"p": 10}  # at once, since `tiny` turned it down for want of room


def test_a_relabelled_namespace_is_noticed_at_the_flush():
    blue = term("friend") | {"namespaceSelector": {"matchLabels": {"team": "blue"}}}
    rig = Rig(node("n"), pod("friend"), pod("fond", affinity=near(blue)))
    labels = rig.state.objects["Namespace/default"].labels
    rig.emit("Namespace/default", Relabelled(labels | {"team": "blue"}, labels))
    rig.wait("1h")
    assert rig.binds() == {"friend": 0, "fond": 330}
