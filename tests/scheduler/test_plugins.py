"""Plugins of a user's own, and the configuration that enables them."""

import importlib.metadata

import numpy as np
import pytest

from k8sim import InputError
from k8sim.scheduler import Plugin, Reads, Wait, parse_config, register
from k8sim_events.durations import SECOND
from k8sim_events.facts.objects import ObjectCreated
from k8sim_events.facts.pods import PodPreempted
from k8sim_events.facts.run import NoticeRaised
from k8sim_events.objects.grouping import Namespace
from tests.scheduler.rig import Rig, enabling, priority_class, scores, verdict, with_args
from tests.support import node, obj, pod


class Fullest(Plugin):
    def score(self, pod, rows):
        return 100 * self.nodes.requested("cpu", rows) // self.nodes.allocatable("cpu", rows)


class Pairs(Plugin):
    """Lets pods through two at a time."""

    def permit(self, pod, row):
        if others := self.scheduler.waiting(self):
            return self.scheduler.allow(others[0], self)
        return Wait(10 * SECOND)


class Seats(Plugin):
    """Two seats a node, of which a pod takes as many as its annotation says."""

    reason = "node(s) had no seat"
    reads = Reads.RESIDENTS

    def setup(self):
        self.taken = self.nodes.ledger()

    def variant(self, pod):
        return int(pod.annotations.get("sim/exit-code", 1))

    def filter(self, pod, rows):
        return self.taken[rows] + self.variant(pod) <= 2

    def placed(self, pod, row):
        self.taken[row] += self.variant(pod)

    def lifted(self, pod, row):
        self.taken[row] -= self.variant(pod)


def test_each_profile_places_the_pods_that_name_it():
    register(Fullest)
    only = {"disabled": [{"name": "*"}], "enabled": [{"name": "Fullest"}]}
    profiles = [{}, {"schedulerName": "packer", "plugins": {"score": only}}]
    cluster = node("busy"), node("idle"), pod("there", cpu="2", nodeName="busy")
    rig = Rig(*cluster, pod("a", schedulerName="packer"), pod("b"), config={"profiles": profiles})
    assert (rig.pod("a").node, rig.pod("b").node) == ("busy", "idle")


def test_a_plugin_is_found_through_its_entry_point(monkeypatch):
    class Entry:
        def load(self):
            return Fullest

    def entry_points(group, name):
        return [Entry()] * ((group, name) == ("k8sim.scheduler_plugins", "Fullest"))

    monkeypatch.setattr(importlib.metadata, "entry_points", entry_points)
    cluster = node("a"), node("b"), pod("there", cpu="1", nodeName="a")
    assert scores(verdict(*cluster, pod("p"), **enabling("Fullest")), "Fullest") == {
        "a": 25,
        "b": 0,
    }


def test_a_queue_sort_orders_new_and_parked_pods_alike():
    @register
    class SmallestFirst(Plugin):
        def queue_sort(self, pod):
            return (pod.requests["cpu"],)

    sort = {"enabled": [{"name": "SmallestFirst"}], "disabled": [{"name": "PrioritySort"}]}
    sizes = {"l": "4", "m": "3", "s": "2"}
    config = {"profiles": [{"plugins": {"queueSort": sort}}]}
    rig = Rig(node("n"), *(pod(name, cpu=cpu) for name, cpu in sizes.items()), config=config)
    rig.delete("s")
    assert list(rig.binds()) == ["s", "m"]


def test_a_filter_with_figures_of_its_own_takes_part_in_waking_and_preemption():
    register(Seats)
    wide = pod("wide", "app", sim={"exit-code": "2"})
    three = pod("a", "app"), pod("b", "app"), wide, pod("c", "app")
    rig = Rig(priority_class("high", 1), node("n"), *three, config=enabling("Seats"))
    assert rig.pod("c").unschedulable.startswith("0/1 nodes are available: 1 node(s) had no seat.")
    rig.wait("5s")
    rig.delete("a")
    rig.add(pod("urgent", priorityClassName="high"))
    rig.wait("1m")
    assert [event.subject for event in rig.events(PodPreempted)] == ["Pod/default/c"]
    assert rig.binds() == {"a": 0, "b": 0, "c": 5, "urgent": 35}


def test_a_plugin_wakes_the_pods_that_it_refused_on_events_of_its_choice():
    @register
    class Licensed(Plugin):
        wake_on = (ObjectCreated,)

        def refusal(self, pod):
            return "" if self.sim.state.get(Namespace, "", "licence") else "no licence"

    rig = Rig(node("n"), pod("a"), pod("b"), config=enabling("Licensed"))
    assert rig.pod("a").unschedulable.startswith("0/1 nodes are available: no licence.")
    rig.wait("1m")
    rig.add(obj("Namespace", "licence"))
    assert rig.binds() == {"a": 60, "b": 60}


def test_a_plugin_that_reads_the_clock_wakes_its_pods_by_a_timer():
    @register
    class Nightly(Plugin):
        def setup(self):
            self.sim.at(100 * SECOND, self.scheduler.wake, self, 1)

        def filter(self, pod, rows):
            return np.full(len(rows), self.sim.now >= 100 * SECOND)

    rig = Rig(node("n"), pod("p"), config=enabling("Nightly"))
    assert "1 node(s) didn't satisfy plugin(s) [Nightly]" in rig.pod("p").unschedulable
    rig.wait("1h")
    assert rig.binds() == {"p": 100}


def test_a_pod_that_waits_for_a_permit_is_bound_when_it_is_allowed():
    register(Pairs)
    rig = Rig(node("n"), pod("a"), config=enabling("Pairs"))
    rig.wait("5s")
    rig.add(pod("b"))
    assert rig.binds() == {"a": 5, "b": 5}


def test_a_permit_that_times_out_gives_the_room_to_others():
    register(Pairs)
    config = {"profiles": [{}, *enabling("Pairs", schedulerName="pairs")["profiles"]]}
    rig = Rig(node("n"), pod("a", cpu="4", schedulerName="pairs"), pod("b"), config=config)
    rig.wait("1m")
    assert rig.binds() == {"b": 10}
    assert rig.pod("a").unschedulable == (
        "0/1 nodes are available: 1 rejected due to timeout after waiting 10s at plugin Pairs."
    )


def test_a_refused_reservation_is_undone():
    calls = []

    @register
    class Picky(Plugin):
        def reserve(self, pod, row):
            return "sold out" if pod.name == "a" else None

        def unreserve(self, pod, row):
            calls.append(("unreserve", pod.name))

        def pre_bind(self, pod, row):
            calls.append(("pre_bind", pod.name))

    rig = Rig(node("n"), pod("a", cpu="4"), pod("b", cpu="4"), config=enabling("Picky"))
    assert calls == [("unreserve", "a"), ("pre_bind", "b")]
    assert rig.pod("a").unschedulable == "0/1 nodes are available: 1 sold out."


def test_a_score_enabled_without_a_weight_weighs_one():
    config = {"profiles": [{"plugins": {"score": {"enabled": [{"name": "TaintToleration"}]}}}]}
    found = verdict(node("a"), node("b"), pod("p"), **config)
    assert scores(found, "TaintToleration") == {"a": 100, "b": 100}


def test_what_is_not_simulated_is_named_and_an_extenders_secrets_are_dropped():
    config = {"extenders": [{"tlsConfig": {"keyData": "hush"}}]}
    told = " ".join(event.message for event in Rig(config=config).events(NoticeRaised))
    assert "extenders" in told
    assert "hush" not in repr(parse_config(config, "config"))


@pytest.mark.parametrize(
    ("config", "complaint"),
    [
        (enabling("NodeResourceFit"), "did you mean 'NodeResourcesFit'"),
        ({"profiles": [{}, {}]}, "2 profiles are called 'default-scheduler'"),
        ({"percentageOfNodesToScore": 101}, "percentageOfNodesToScore"),
        ({"podInitialBackoffSeconds": 20}, "podMaxBackoffSeconds"),
        ({"clientConnection": {"qps": 1e-320}}, "qps"),
        ({"kind": "Pod"}, "KubeSchedulerConfiguration"),
        ({"profiles": [{"plugins": {"scoring": {}}}]}, "plugins"),
        ({"profiles": [{"plugins": {"queueSort": {"disabled": [{"name": "*"}]}}}]}, "queueSort"),
        (with_args("NodeResourcesFit", scoringStrategy={"type": "Most"}), "MostAllocated"),
        (
            with_args("NodeResourcesFit", scoringStrategy={"type": "RequestedToCapacityRatio"}),
            "shape",
        ),
        (with_args("InterPodAffinity", hardPodAffinityWieght=2), "hardPodAffinityWeight"),
    ],
)
def test_a_bad_configuration_is_refused_with_its_file_and_the_fix(config, complaint):
    with pytest.raises(InputError, match=rf"^config\.yaml: .*{complaint}"):
        parse_config(config, "config.yaml")
