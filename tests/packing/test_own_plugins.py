"""A researcher's own plugins, written against `k8sim.plugins` alone."""

import json
import threading
from textwrap import dedent

import numpy as np
import pytest

import k8sim
from k8sim.plugins import HOUR, SECOND, Filter, Plugin, Reads, Wait, registered
from k8sim.scheduler import parse_config, travel
from k8sim_events.facts.pods import PodBound
from tests.scheduler.rig import enabling
from tests.support import deployment, events, node, play, pod, pods


def run_with(kind, cluster, *steps, scheduler=None, **options):
    with registered(kind):
        return play(cluster, *steps, scheduler=scheduler or enabling(kind.__name__), **options)


def places(run):
    return {each.name: each.node for each in pods(run)}


def bound_at(run):
    return {e.subject.rpartition("/")[2]: e.time // SECOND for e in events(run, PodBound)}


def test_a_filter_serves_only_the_profile_that_enables_it():
    class HalfEmpty(Plugin):
        reason = "node(s) were over half full"

        def filter(self, pod, rows):
            return 2 * self.nodes.free("cpu", rows) >= self.nodes.allocatable("cpu", rows)

    profiles = [{}, *enabling("HalfEmpty", schedulerName="wary")["profiles"]]
    cluster = [node("n"), pod("big", cpu="3"), pod("wary", schedulerName="wary"), pod("other")]
    run = run_with(HalfEmpty, cluster, scheduler={"profiles": profiles})
    assert places(run) == {"big": "n", "wary": "", "other": "n"}
    assert "1 node(s) were over half full" in pods(run)[1].unschedulable


def test_a_score_that_keeps_state_is_asked_afresh_for_every_replica():
    class RoundRobin(Plugin):
        def setup(self):
            self.turn = 0

        def score(self, pod, rows):
            self.turn += 1
            return [100 * (self.nodes.node(row).name == f"n{self.turn % 3}") for row in rows]

    only = {"enabled": [{"name": "RoundRobin"}], "disabled": [{"name": "*"}]}
    cluster = [node("n0"), node("n1", cpu=64), node("n2"), deployment("web", 30)]
    run = run_with(RoundRobin, cluster, scheduler={"profiles": [{"plugins": {"score": only}}]})
    assert [event.node for event in events(run, PodBound)] == ["n1", "n2", "n0"] * 10


def test_a_queue_sort_decides_who_goes_first():
    class LargestFirst(Plugin):
        def queue_sort(self, pod):
            return -pod.requests["cpu"]

    sort = {"enabled": [{"name": "LargestFirst"}], "disabled": [{"name": "*"}]}
    cluster = [node("n"), pod("s", cpu="1"), pod("m", cpu="2"), pod("l", cpu="3")]
    run = run_with(
        LargestFirst, cluster, scheduler={"profiles": [{"plugins": {"queueSort": sort}}]}
    )
    assert places(run) == {"s": "n", "m": "", "l": "n"}


def test_a_reserve_hands_out_licences_and_gets_them_back():
    class Licences(Plugin):
        def setup(self):
            self.holders = []

        def reserve(self, pod, row):
            self.holders = [each for each in self.holders if not each.live.removed]
            if len(self.holders) == 2:
                return "no licence is free"
            self.holders.append(pod)
            return None

        def unreserve(self, pod, row):
            self.holders = [each for each in self.holders if each is not pod]

    run = run_with(Licences, [node("n"), *map(pod, "abc")], ("1m", "delete pod a"))
    assert bound_at(run) == {"a": 0, "b": 0, "c": 61}


def test_a_permit_holds_pods_until_the_next_full_minute():
    class Batches(Plugin):
        def permit(self, pod, row):
            wait = -self.sim.now % (60 * SECOND)
            self.sim.after(wait, self.scheduler.allow, pod, self)
            return Wait(wait + SECOND)

    run = run_with(Batches, [node("n")], ("10s", [pod("a")]), ("70s", [pod("b")]))
    assert bound_at(run) == {"a": 60, "b": 120}


def test_a_filter_that_reads_the_clock_and_says_nothing_is_retried_at_each_flush():
    class Nightly(Plugin):
        def filter(self, pod, rows):
            return self.sim.now >= HOUR

    assert bound_at(run_with(Nightly, [node("n"), pod("p")], until="2h")) == {"p": 11 * 330}


@pytest.mark.parametrize("promise", [{"timeless": True}, {"reads": Reads.NODE}])
def test_a_filter_that_promises_to_ignore_the_clock_costs_nothing_in_a_quiet_year(promise):
    asked = []
    never = type(
        "Never", (Plugin,), {"filter": lambda s, *_: bool(asked.append(s.sim.now))} | promise
    )
    run_with(never, [node("n"), pod("p")], until="365d")
    assert set(asked) == {0}


def test_a_pre_filter_may_read_anything_of_the_pod_without_saying_so():
    class Named(Filter):
        def __init__(self, nodes, name):
            self.nodes, self.name = nodes, name

        def filter(self, pod, rows):
            return [self.nodes.node(row).name == self.name for row in rows]

    class Namesake(Plugin):
        def pre_filter(self, pod):
            return Named(self.nodes, pod.name)

    run = run_with(Namesake, [*map(node, "abc"), *(pod(name, "app") for name in "abc")])
    assert places(run) == {name: name for name in "abc"}


@pytest.mark.parametrize(
    ("hook", "body", "complaint"),
    [
        ("score", lambda *_: 1 / 0, r"raised ZeroDivisionError: .* \(test_own_plugins.py, line \d"),
        ("score", lambda *_: np.zeros(5), r"shape \(5,\); return a number .* each of the 2 rows"),
        ("score", lambda *_: None, "returned None; return a number from 0 to 100"),
        ("score", lambda *_: [3, 101], "returned 101; return scores from 0 to 100"),
        ("score", lambda *_: [3, np.nan], "returned nan"),
        ("score", lambda self, pod: 0, "raised TypeError: .* takes 2 positional arguments"),
        ("filter", lambda self, pod, rows: rows, "int64 .* return True or False"),
        ("pre_filter", lambda *_: True, "return self, another Filter, or None"),
        ("reserve", lambda *_: True, "return None to accept the pod, or a reason"),
        ("permit", lambda *_: 30, "or a Wait"),
        ("pre_enqueue", lambda *_: None, "return True or False"),
    ],
)
def test_a_mistake_is_told_with_the_plugin_the_hook_and_the_pod(hook, body, complaint):
    with pytest.raises(
        k8sim.InputError, match=rf"Oops: {hook}\(\) for Pod/default/p .*{complaint}"
    ):
        run_with(type("Oops", (Plugin,), {hook: body}), [node("a"), node("b"), pod("p")])


class Closed(Plugin):
    def refusal(self, pod):
        return "closed"


def test_a_stored_run_opens_without_its_plugin_and_a_fork_names_it(tmp_path):
    run_with(Closed, [node("n"), pod("p")], store=tmp_path / "run.db")
    stored = k8sim.open(tmp_path / "run.db")
    assert "closed" in pods(stored)[0].unschedulable
    with pytest.raises(k8sim.InputError, match=r"there is no plugin 'Closed'.* register it"):
        stored.fork("1m")
    with registered(Closed):
        assert places(stored.fork("1m")) == {"p": ""}


def test_installed_plugins_are_found_through_their_entry_points(cli, tmp_path, monkeypatch):
    module = """
        from k8sim.plugins import Plugin

        class Installed(Plugin):
            def refusal(self, pod):
                return "the installed plugin said no"
    """
    (tmp_path / "my_plugins.py").write_text(dedent(module))
    package = tmp_path / "my_plugins-1.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: my-plugins\nVersion: 1\n")
    entries = "[k8sim.scheduler_plugins]\nInstalled = my_plugins:Installed\nBroken = absent:Broken"
    (package / "entry_points.txt").write_text(entries)
    monkeypatch.syspath_prepend(tmp_path)

    def run(name):
        scenario = {"until": "1m", "cluster": [node("n"), pod("p")], "scheduler": enabling(name)}
        (tmp_path / "scenario.json").write_text(json.dumps(scenario))
        return cli("run", "scenario.json", "-o", "json")

    assert "the installed plugin said no" in run("Installed")[1]
    code, _, complaint = run("Broken")
    assert code == 2
    assert "plugin Broken: cannot load absent:Broken" in complaint


def closed_until(hour):
    class Late(Plugin):
        def filter(self, pod, rows):
            return self.sim.now >= hour * HOUR

    return Late


def test_a_plugin_that_no_module_holds_runs_in_a_studys_processes(tmp_path):
    cluster = [node("n"), deployment("web")]
    scenario = {"until": "10h", "cluster": cluster, "scheduler": enabling("Late")}
    found = []
    for hour in (1, 5):  # the second study must not take the first one's trials for its own
        with registered(closed_until(hour)):
            study = k8sim.study(scenario, 2, workers=2, store=tmp_path / "study.db")
        found.append(study.availability()["availability"].item())
    assert found == pytest.approx([0.9, 0.5], abs=0.01)


def test_a_plugin_that_cannot_travel_is_named():
    rooted = type("Rooted", (Closed,), {"lock": threading.Lock()})
    with registered(rooted), pytest.raises(k8sim.InputError, match="Rooted cannot be sent"):
        travel.pack(parse_config(enabling("Rooted"), "config"))
