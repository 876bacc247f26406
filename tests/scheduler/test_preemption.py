"""Preemption over time. Which node and victims it picks is held to the recorded decisions."""

from k8sim_events.facts.pods import PodNominated, PodPreempted
from k8sim_events.objects.node import ZONE
from tests.scheduler.rig import Rig, away_from, near, priority_class, term, verdict
from tests.support import budget, node, pod

CLASSES = (
    priority_class("high", 10),
    priority_class("top", 20),
    priority_class("polite", 30, preemptionPolicy="Never"),
)


def high(name, cpu="4", **options):
    return pod(name, cpu=cpu, priorityClassName="high", **options)


def low(name, on="n", cpu="4", **options):
    return pod(name, cpu=cpu, nodeName=on, **options)


def victims(rig):
    return [event.subject.rpartition("/")[2] for event in rig.events(PodPreempted)]


def test_the_preemptor_is_nominated_and_binds_once_its_victims_are_gone():
    quick = low("quick", cpu="2", terminationGracePeriodSeconds=5)
    rig = Rig(*CLASSES, node("n"), quick, low("slow", cpu="2"), high("p"))
    assert rig.pod("p").unschedulable == "0/1 nodes are available: 1 Insufficient cpu."
    [nominated] = rig.events(PodNominated)
    assert {(e.by, e.cause) for e in rig.events(PodPreempted)} == {("Pod/default/p", nominated.seq)}
    rig.wait("10s")
    assert rig.pod("p").unschedulable.endswith("due to a terminating pod on the nominated node.")
    rig.wait("1m")
    assert (rig.binds(), victims(rig)) == ({"p": 30}, ["quick", "slow"])
    assert rig.pod("p").nominated_node == "n"


def test_room_is_held_against_equal_and_lower_priorities():
    rig = Rig(*CLASSES, node("n"), low("victim", cpu="2"), high("p"))
    rig.add(pod("lower", cpu="1"), high("equal", cpu="1"))
    rig.wait("1m")
    assert rig.binds() == {"p": 30}


def test_a_higher_priority_takes_the_nomination():
    rig = Rig(*CLASSES, node("n"), low("victim"), high("p"))
    rig.add(pod("boss", cpu="4", priorityClassName="top"))
    assert (rig.pod("p").nominated_node, rig.pod("boss").nominated_node) == ("", "n")
    rig.wait("1m")
    assert (rig.binds(), victims(rig)) == ({"boss": 30}, ["victim"])


def test_a_preemptor_takes_room_that_comes_sooner_and_gives_up_what_was_held():
    rig = Rig(*CLASSES, node("n"), low("victim", cpu="2"), high("p"))
    rig.add(pod("small", cpu="2"))
    rig.add(node("new"))
    assert (rig.pod("p").node, rig.pod("small").node) == ("new", "n")


def test_a_pod_preempts_later_when_an_equal_leaves_enough_to_take():
    rig = Rig(*CLASSES, node("n"), high("equal", "2", nodeName="n"), low("victim", cpu="2"))
    rig.add(high("p"))
    assert victims(rig) == []
    rig.delete("equal")
    assert victims(rig) == ["victim"]


def test_a_policy_of_never_only_jumps_the_queue():
    found = verdict(*CLASSES, node("n"), low("safe"), pod("p", priorityClassName="polite"))
    assert found.message.endswith("preemption: not eligible due to preemptionPolicy=Never.")


def test_a_nominated_pod_repels_on_its_node_but_does_not_attract():
    hermit = high("hermit", "3", affinity=away_from(term("noisy")))
    rig = Rig(*CLASSES, node("n"), low("victim", cpu="2"), hermit)
    tiny = {"cpu": "0"}
    rig.add(pod("noisy", **tiny), pod("fan", affinity=near(term("hermit")), **tiny))
    assert "existing pods anti-affinity rules" in rig.pod("noisy").unschedulable
    rig.wait("1m")
    assert rig.binds() == {"hermit": 30, "fan": 30}


def test_pods_on_other_nodes_of_a_zone_are_never_victims():
    cluster = node("n", zone="a"), node("m", zone="a"), low("x", app="e"), low("y", "m", app="e")
    found = verdict(*CLASSES, *cluster, high("p", affinity=away_from(term("e", ZONE))))
    assert found.message.endswith("2 node(s) didn't match pod anti-affinity rules.")


def test_in_a_large_cluster_the_search_goes_on_until_it_breaks_no_budget():
    nodes = [node(f"n{n}") for n in range(350)]
    pods = [low(f"p{n}", f"n{n}", app="guarded" if n else "free") for n in range(350)]
    rig = Rig(*CLASSES, *nodes, *pods, budget("guarded", maxUnavailable=0))
    rig.add(high("p"))
    assert victims(rig) == ["p0"]


def test_many_preemptors_cost_two_attempts_each(attempts):
    nodes = [node(f"n{n}") for n in range(300)]
    pods = [low(f"low-{n}", f"n{n}", terminationGracePeriodSeconds=n + 1) for n in range(300)]
    rig = Rig(*CLASSES, *nodes, *pods, *(high(f"high-{n}") for n in range(300)))
    rig.wait("10m")
    assert len(rig.binds()) == len(victims(rig)) == 300
    assert len(attempts) <= 2 * 300 + 100  # the first hundred renew their messages


def test_a_friend_that_makes_preemption_worthwhile_is_noticed_at_the_flush():
    rig = Rig(*CLASSES, node("n"), low("victim"), high("p", affinity=near(term("friend"))))
    rig.add(high("friend", "0"))
    rig.wait("1h")
    assert rig.binds() == {"friend": 0, "p": 360}
