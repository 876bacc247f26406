"""An API server and a scheduler with nothing else, for tests that drive the cluster by hand."""

import json

from k8sim.api import Api
from k8sim.api.restore import restore
from k8sim.engine import Simulation
from k8sim.manifests import parse_bundle
from k8sim.scheduler import Scheduler, parse_config
from k8sim.scheduler.explain import explain
from k8sim_events.durations import SECOND, parse_duration
from k8sim_events.facts.pods import PodBound, PodRemoved, PodTerminating
from k8sim_events.facts.run import RUN, ClockStarted
from k8sim_events.objects.node import HOSTNAME
from k8sim_events.objects.pod import Pod

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"


class Rig:
    """A terminating pod takes all of its grace."""

    def __init__(self, *objects, config=None, paced=False, seed=0):
        self.log = []
        sim = self.sim = Simulation(self.log.append, paced=paced, seed=seed)
        self.state = sim.state
        self.api = Api(sim)
        self.scheduler = Scheduler(sim, self.api, parse_config(config or {}, "config"))
        sim.on(PodTerminating, self._remove_after_grace)
        self.api.create_built_ins(sim.emit(RUN, ClockStarted(), None))
        self.add(*objects)

    def add(self, *objects):
        """Create objects, and let the scheduler come to rest. Nodes are born without taints."""
        text = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
        for document in parse_bundle(text, "objects").documents:
            if isinstance(document.manifest, Pod):
                self.api.create(document.manifest, 1)
            else:
                restore(self.sim, self.api, document.manifest, 1)
        self.wait("0s")

    def emit(self, subject, event):
        seq = self.sim.emit(subject, event, 1)
        self.wait("0s")
        return seq

    def delete(self, name, grace_seconds=0):
        self.api.delete(self.pod(name), 1, "test", grace_seconds)
        self.wait("0s")

    def wait(self, duration):
        until = self.sim.now + parse_duration(duration)
        self.sim.at(until, lambda: None)
        self.sim.run_through(until)

    def pod(self, name):
        return self.state.pods[f"Pod/default/{name}"]

    def events(self, kind, name=None):
        found = [event for event in self.log if isinstance(event, kind)]
        return [event for event in found if name is None or event.subject.endswith(f"/{name}")]

    def binds(self):
        """The scheduler's, in order: the pod's name, and the time in seconds."""
        bound = [event for event in self.events(PodBound) if not event.preassigned]
        return {event.subject.rpartition("/")[2]: event.time / SECOND for event in bound}

    def _remove_after_grace(self, event, pod):
        if event.grace_seconds:
            self.sim.after(event.grace_seconds * SECOND, self._remove, pod, event.seq)

    def _remove(self, pod, cause):
        if not pod.removed:
            self.sim.emit(pod.ref, PodRemoved(), cause)


def verdict(*objects, **config):
    """On the one unbound pod among `objects`."""
    [only] = explain(*objects, scheduler_config=config).verdicts
    return only


def scores(verdict, plugin):
    return {node: by_plugin.get(plugin, 0) for node, by_plugin in verdict.scores.items()}


def term(app, key=HOSTNAME):
    return {"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": key}


def near(*terms):
    return {"podAffinity": {REQUIRED: terms}}


def away_from(*terms):
    return {"podAntiAffinity": {REQUIRED: terms}}


def spread(app, key, **more):
    return [{**term(app, key), "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", **more}]


def priority_class(name, value, **more):
    header = {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass"}
    return {**header, "metadata": {"name": name}, "value": value, **more}


def enabling(*names, **profile):
    enabled = [{"name": name} for name in names]
    return {"profiles": [{"plugins": {"multiPoint": {"enabled": enabled}}, **profile}]}


def with_args(plugin, **args):
    return {"profiles": [{"pluginConfig": [{"name": plugin, "args": args}]}]}
