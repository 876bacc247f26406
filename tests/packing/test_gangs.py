"""Coscheduling. Each node here has room for one member."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from k8sim import InputError
from k8sim.gang.groups import GROUP, NAME
from k8sim_events.durations import DAY
from k8sim_events.facts.objects import Reconfigured
from k8sim_events.facts.pods import PodBound, PodPreempted
from k8sim_events.facts.run import NoticeRaised
from tests.packing.builders import gang, member, pod_group, with_gangs
from tests.scheduler.rig import Rig, priority_class
from tests.support import deployment, events, node, obj, play, pod, seconds

GATED = {"schedulingGates": [{"name": "example.com/later"}]}


def nodes(count):
    return [node(f"n{number}") for number in range(count)]


def at_rest(rig):
    """Nothing is left to happen, however long one waits."""
    rig.wait("1h")
    return rig.sim.env.peek() == float("inf")


def test_a_gang_is_bound_when_its_last_member_exists():
    first, second, last = gang("a", 3)
    rig = Rig(*nodes(3), first, second, config=with_gangs())
    assert "pod group a has fewer than its 3 pods" in rig.pod("a0").unschedulable
    rig.wait("5s")
    rig.add(last)
    assert rig.binds() == {"a0": 5, "a1": 5, "a2": 5}


def test_a_gang_that_cannot_fit_holds_nothing_and_rests_until_it_can():
    rig = Rig(*nodes(2), *gang("a", 3), pod("small", cpu="4"), config=with_gangs())
    assert rig.binds() == {"small": 0}
    assert "pod group a has no room for 3 pods" in rig.pod("a0").unschedulable
    assert at_rest(rig)
    rig.add(node("extra"))
    assert rig.binds() == {"small": 0}
    rig.delete("small")
    assert rig.binds() == {"small": 0, "a0": 3600, "a1": 3600, "a2": 3600}
    freed = rig.events(PodBound, "a2")[0].unblocked_by
    assert rig.log[freed - 1].subject == "Pod/default/small"


@pytest.mark.parametrize("sorting", [True, False])
def test_of_two_interleaved_gangs_one_runs_and_then_the_other(sorting):
    interleaved = [each for pair in zip(gang("a", 3), gang("b", 3), strict=True) for each in pair]
    rig = Rig(*nodes(4), *interleaved, config=with_gangs(sorting))
    winners = list(rig.binds())
    assert len(winners) == 3
    assert len({name[0] for name in winners}) == 1
    for name in winners:
        rig.delete(name)
    assert len(rig.binds()) == 6


def test_members_beyond_the_minimum_come_as_there_is_room():
    rig = Rig(*nodes(2), member("huge", "a", 2, cpu="9"), *gang("a", 3, 2), config=with_gangs())
    assert rig.binds() == {"a1": 0, "a0": 0}
    rig.add(node("extra"))
    assert "a2" in rig.binds()


def test_a_gang_that_waits_too_long_gives_its_room_to_another():
    stuck = pod_group("a", minMember=2, scheduleTimeoutSeconds=20), member("a0", "a")
    rig = Rig(*nodes(2), *stuck, member("a1", "a", **GATED), *gang("b", 2), config=with_gangs())
    assert at_rest(rig)
    assert rig.binds() == {"b0": 20, "b1": 20}


def test_the_timeout_comes_from_the_plugins_arguments_if_the_group_has_none():
    cluster = node("n"), member("a0", "a", 2), member("a1", "a", 2, **GATED), pod("p")
    rig = Rig(*cluster, config=with_gangs(permitWaitingTimeSeconds=7))
    rig.wait("1m")
    assert rig.binds() == {"p": 7}


def test_pods_wait_for_their_pod_group_and_follow_a_change_to_it():
    rig = Rig(*nodes(2), *(member(f"a{n}", "a") for n in range(3)), config=with_gangs())
    assert "PodGroup a does not exist" in rig.pod("a0").unschedulable
    rig.add(pod_group("a", minMember=3))
    assert rig.binds() == {}
    rig.emit("PodGroup/default/a", Reconfigured({"min_member": 2}))
    assert sorted(rig.binds()) == ["a0", "a1"]


def test_all_members_go_on_once_pods_that_came_with_a_node_make_up_the_minimum():
    pending = [member(f"a{n}", "a", cpu="1") for n in range(2)]
    rig = Rig(node("n"), member("there", "a", cpu="1", nodeName="n"), *pending, config=with_gangs())
    rig.add(pod_group("a", minMember=1))
    assert rig.binds() == {"a0": 0, "a1": 0}


def test_min_resources_keeps_a_gang_out_until_the_cluster_has_that_much():
    group = pod_group("a", minMember=1, minResources={"cpu": "8"})
    rig = Rig(node("n"), group, member("a0", "a"), config=with_gangs())
    assert "too little cpu is free" in rig.pod("a0").unschedulable
    rig.add(node("extra"))
    assert rig.binds() == {"a0": 0}


def test_a_gang_backs_off_after_a_failure_if_asked_to():
    rig = Rig(node("n"), *gang("a", 2), config=with_gangs(podGroupBackoffSeconds=30))
    rig.wait("10s")
    rig.add(node("extra"))
    rig.wait("1m")
    assert rig.binds() == {"a0": 30, "a1": 30}


def test_a_replacement_joins_a_running_gang():
    rig = Rig(*nodes(2), *gang("a", 2), config=with_gangs())
    rig.delete("a0")
    rig.add(member("a2", "a", 2))
    assert "a2" in rig.binds()


def test_a_gang_preempts_and_is_bound_when_the_last_victim_has_gone():
    low = [pod(f"low{n}", cpu="4", terminationGracePeriodSeconds=10 * n + 10) for n in range(2)]
    rig = Rig(priority_class("high", 1), *nodes(2), *low, config=with_gangs())
    rig.add(*gang("a", 2, priorityClassName="high"))
    rig.wait("1m")
    assert (rig.binds()["a0"], rig.binds()["a1"]) == (20, 20)


def test_a_gang_too_large_for_the_cluster_does_not_preempt_for_ever():
    cluster = [priority_class("high", 1), *nodes(2), deployment("low", 2, cpu="4")]
    arrival = "1m", gang("a", 3, priorityClassName="high")
    run = play(cluster, arrival, until="365d", scheduler=with_gangs())
    assert len(events(run, PodPreempted)) == 2
    assert max(event.time for event in run.log.events()) < DAY
    assert run.availability()["capacity"].item() > 0.999


def job(name, size):
    made = deployment(name, cpu="4", restartPolicy="Never", sim={"run-for": "100s"})
    template = made["spec"]["template"]
    template["metadata"]["labels"][GROUP] = name
    spec = {"parallelism": size, "completions": size, "template": template}
    return [pod_group(name, minMember=size), obj("Job", name, "batch/v1", spec=spec)]


def test_jobs_with_pod_groups_take_turns():
    run = play(nodes(4), ("1s", job("a", 3) + job("b", 3)), scheduler=with_gangs())
    assert Counter(map(round, seconds(run, PodBound))) == {1: 3, 102: 3}
    assert events(run, NoticeRaised) == []


def test_a_pod_group_without_the_plugin_is_named():
    [notice] = events(play(nodes(1) + job("a", 1)), NoticeRaised)
    assert "enable Coscheduling" in notice.message


def test_another_projects_pod_group_is_named_too():
    theirs = obj("PodGroup", "a", "scheduling.volcano.sh/v1beta1", spec={"minMember": 2})
    [notice] = events(play([node("n"), theirs], scheduler=with_gangs()), NoticeRaised)
    assert "its pods are scheduled one by one" in notice.message


def test_a_minimum_that_is_no_number_is_refused():
    with pytest.raises(InputError, match=r"Pod/default/a0 .*min-available is 'many'"):
        Rig(node("n"), member("a0", "a", "many"), config=with_gangs())


@settings(max_examples=60)
@given(
    sizes=st.lists(st.integers(1, 5), min_size=2, max_size=5),
    room=st.integers(1, 6),
    sorting=st.booleans(),
    paced=st.booleans(),
    chance=st.randoms(use_true_random=True),
)
def test_gangs_run_whole_and_every_gang_that_fits_gets_its_turn(
    sizes, room, sorting, paced, chance
):
    wanted = {f"g{number}x": size for number, size in enumerate(sizes)}
    members = [each for name, size in wanted.items() for each in gang(name, size)]
    chance.shuffle(members)
    split = chance.randrange(len(members))
    rig = Rig(*nodes(room), *members[:split], config=with_gangs(sorting), paced=paced)
    rig.add(*members[split:])
    while True:
        assert at_rest(rig)
        running = [each for each in rig.state.pods.values() if each.node]
        counts = Counter(each.labels[NAME] for each in running)
        assert all(count == wanted.pop(name) for name, count in counts.items())
        assert all(size > room - len(running) for size in wanted.values())
        if not running:
            return
        for each in running:
            rig.api.delete(each, 1, "test", 0)
