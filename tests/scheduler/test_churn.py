"""The caches and the selective wake-ups, held to a scheduler that has just been built."""

import os
from itertools import count

import pytest

from k8sim.api import Api
from k8sim.engine import Simulation
from k8sim.scheduler import (
    Plugin,
    Scheduler,
    SchedulerConfig,
    census,
    pods,
    profile,
    register,
    wakeups,
)
from k8sim.scheduler.explain import judge
from k8sim_events.facts.nodes import (
    NodeCordoned,
    NodeJoined,
    NodeResized,
    NodeTainted,
    NodeUncordoned,
    NodeUntainted,
)
from k8sim_events.facts.objects import ObjectCreated, Relabelled
from k8sim_events.facts.pods import PodBound, PodCreated, PodDeleted, PodFinished, PodNominated
from k8sim_events.objects.grouping import Namespace, Service
from k8sim_events.objects.node import HOSTNAME, ZONE
from k8sim_events.objects.placement import Taint
from tests import support
from tests.conformance.reference.random_cluster import APPS, Generator
from tests.scheduler.rig import Rig, spread

SEEDS = range(int(os.environ.get("K8SIM_CHURN_SEEDS", 15)))


def fresh_verdict(state, pod):
    """From a new scheduler that is told only what there is now."""
    sim = Simulation(lambda event: None)
    scheduler = Scheduler(sim, Api(sim), SchedulerConfig())
    for obj in [*state.all(Namespace), *state.all(Service)]:
        sim.emit(obj.ref, ObjectCreated(obj), None)
    for node in state.nodes.values():
        sim.emit(node.ref, NodeJoined(node), None)
    for other in state.pods.values():
        if other.finished or not (other.node or other.nominated_node or other is pod):
            continue
        sim.emit(other.ref, PodCreated(other.shape, other.labels), None)
        if other.node:
            sim.emit(other.ref, PodBound(node=other.node), None)
        elif other is not pod:
            sim.emit(other.ref, PodNominated(node=other.nominated_node), None)
        if other.terminating:
            sim.emit(other.ref, PodDeleted("test", grace_seconds=1), None)
    return judge(scheduler, sim.state.pods[pod.ref])


class Churn:
    def __init__(self, seed, config):
        self.random = Generator(seed, crowded=seed % 2 == 0)
        self.pick = self.random.rng.choice
        self.numbers = count()
        given = [each for each in self.random.fixtures() if each["metadata"]["name"] != "default"]
        self.rig = Rig(
            *given, *map(self.random.node, self.random.names), config=config, paced=True, seed=seed
        )
        self.state = self.rig.state

    def play(self):
        """Churn and rest by turns. At rest, no Pending pod may have anywhere to go."""
        for _ in range(4):
            for _ in range(30):
                self.step()
            self.rig.wait("1h")
            for pod in self.state.pods.values():
                if not pod.node:
                    fresh = fresh_verdict(self.state, pod)
                    assert (fresh.feasible, fresh.nominated_node) == ([], None), pod.ref

    def step(self):
        steps = [self.create] * 3 + [self.remove] * 3 + [self.relabel, self.change_node, self.swap]
        self.pick(steps)()
        self.rig.wait(self.pick(["0s", "1s", "20s"]))

    def create(self):
        make = self.pick([self.random.probe, lambda name: self.random._pod(name, 0.3)])
        made = make("")
        replicas = []
        for _ in range(self.pick([1, 1, 3])):
            name = f"pod-{next(self.numbers)}"
            spec = made["spec"]
            if self.random.maybe(0.5):
                resources = {"requests": {"cpu": self.pick(["300m", "1", "2"])}}
                spec = spec | {"containers": [spec["containers"][0] | {"resources": resources}]}
            replicas.append(made | {"metadata": made["metadata"] | {"name": name}, "spec": spec})
        self.rig.add(*replicas)

    def remove(self):
        if live := [pod for pod in self.state.pods.values() if pod.active]:
            pod = self.pick(live)
            if pod.node and self.random.maybe(0.3):
                self.rig.emit(pod.ref, PodFinished(0))
            else:
                self.rig.api.delete(pod, 1, "test", self.pick([0, 30]))

    def relabel(self):
        record = self.pick([*self.state.pods.values(), *self.state.all(Namespace)])
        labels = {"app": self.pick(APPS), "team": self.pick(["green", "blue"])}
        self.rig.emit(record.ref, Relabelled(record.labels | labels, record.labels))

    def change_node(self):
        node = self.pick(list(self.state.nodes.values()))
        taint = Taint("spot", self.pick(["NoSchedule", "PreferNoSchedule"]), "x")
        labels = {key: value for key, value in node.labels.items() if key != "rack"}
        labels |= self.pick([{ZONE: self.pick("abc")}, {"disk": "ssd"}, {"rack": "r1"}])
        room = node.status.allocatable | {"cpu": self.pick(["4", "8"])}
        changes = [NodeTainted(taint), Relabelled(labels, node.labels), NodeResized(room, room)]
        changes += [NodeUncordoned() if node.spec.unschedulable else NodeCordoned()]
        self.rig.emit(node.ref, self.pick(changes + list(map(NodeUntainted, node.spec.taints))))

    def swap(self):
        name = self.pick([*self.random.names, "extra-1", "extra-2"])
        if name not in self.state.nodes:
            self.rig.add(self.random.node(name))
        elif len(self.state.nodes) > 2:
            self.rig.api.delete(self.state.nodes[name], 1, "test")


@pytest.mark.parametrize("seed", SEEDS)
def test_amid_churn_binds_are_the_best_and_no_pod_is_left_that_would_fit(seed, monkeypatch):
    if seed % 3 == 0:  # so that the caches overflow
        monkeypatch.setattr(census, "_MOST_CELLS", 5000)
        monkeypatch.setattr(profile, "_MOST_COMPILED", 3)
        monkeypatch.setattr(pods, "_MOST_REMEMBERED", 3)
    audited = []

    @register
    class Auditor(Plugin):
        def reserve(self, pod, row):
            fresh, node = fresh_verdict(self.sim.state, pod.live), self.nodes.node(row).name
            assert node in fresh.feasible
            if fresh.scores and node != pod.live.nominated_node:
                totals = {name: sum(scores.values()) for name, scores in fresh.scores.items()}
                assert totals[node] == max(totals.values())
            audited.append(pod)

    plugins = {"reserve": {"enabled": [{"name": "Auditor"}]}}
    Churn(seed, {"profiles": [{"plugins": plugins}], "clientConnection": {"qps": -1}}).play()
    assert len(audited) > 10


@pytest.mark.parametrize("seed", SEEDS)
def test_amid_churn_no_pod_is_lost_while_binds_wait_for_the_rate_limit(seed):
    churn = Churn(seed, {"clientConnection": {"qps": 0.2, "burst": 1}})
    churn.play()
    assert len(churn.rig.binds()) > 5


class SpreadChurn(Churn):
    """Nodes come, go and change under pods that little but their spread rules hold back."""

    def step(self):
        self.pick([self.create, self.remove, *[self.change_node, self.swap] * 2])()
        self.rig.wait(self.pick(["0s", "1s", "20s"]))

    def create(self):
        app, key = self.pick(APPS), self.pick([ZONE, ZONE, HOSTNAME, "rack"])
        more = {"nodeTaintsPolicy": self.pick(["Honor", "Ignore"]), "minDomains": self.pick([1, 3])}
        rules = spread(app, key, **more)
        names = [f"pod-{next(self.numbers)}" for _ in range(4)]
        self.rig.add(*(support.pod(name, app, topologySpreadConstraints=rules) for name in names))


@pytest.mark.parametrize("churn", [Churn, SpreadChurn])
@pytest.mark.parametrize("seed", SEEDS[::3])
def test_amid_churn_no_pod_is_lost_by_the_sparing_retries_of_a_long_queue(seed, churn, monkeypatch):
    monkeypatch.setattr(wakeups, "_FEW", 0)
    churn(seed, {}).play()
