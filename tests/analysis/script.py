"""Logs written event by event, for cases with round numbers and for logs of any size."""

from datetime import timedelta

import msgspec

from k8sim_events import __version__
from k8sim_events.analysis import Run
from k8sim_events.facts import fold
from k8sim_events.facts.nodes import NodeFailed, NodeJoined, NodeRecovered
from k8sim_events.facts.objects import ObjectCreated
from k8sim_events.facts.pods import PodBound, PodCreated, PodLost, PodReady, PodStarted
from k8sim_events.facts.run import RUN, ClockStarted, ClusterLoaded, StepStarted, StepSucceeded
from k8sim_events.facts.workloads import WorkloadCreated
from k8sim_events.objects.kinds import KINDS, Manifest
from k8sim_events.objects.pod import PodSpec
from k8sim_events.objects.shape import Shape
from k8sim_events.state import State
from k8sim_events.store import MemoryLog, RunInfo
from tests import support


def shape(cpu="1", memory="1Gi", priority=0, **more):
    requests = {"cpu": cpu, "memory": memory, **more}
    container = {"name": "main", "image": "app", "resources": {"requests": requests}}
    return Shape(msgspec.convert({"containers": [container], "priority": priority}, PodSpec))


def service(name, selector, **spec):
    return support.obj(
        "Service", name, spec={"selector": selector, "ports": [{"port": 80}], **spec}
    )


def rows(table, *columns):
    """Some columns of a table as tuples, with durations in seconds."""
    return [
        tuple(cell.total_seconds() if isinstance(cell, timedelta) else cell for cell in row)
        for row in table.select(columns).iter_rows()
    ]


ONE_CORE = shape()


class Script:
    """Each event goes through the real fold. Its cause is the last `step`, unless given."""

    def __init__(self):
        self.state, self.events, self.seq, self.now, self.cause = State(), [], 0, 0, None
        self.cause = self.emit(RUN, ClusterLoaded("a script"))

    def emit(self, subject, event, cause=None):
        self.seq += 1
        event.seq, event.time, event.subject = self.seq, self.now, subject
        event.cause = cause or self.cause
        fold(self.state, event)
        self.events.append(event)
        return self.seq

    def at(self, seconds):
        """Move the clock on, starting it first if need be."""
        if not self.state.settled:
            self.emit(RUN, ClockStarted())
        self.now = round(seconds * 1e6)
        return self

    def step(self, text):
        self.cause = None
        self.cause = self.began = self.emit(f"Step/{self.seq + 1}", StepStarted(text))
        return self

    def succeed(self):
        self.emit(f"Step/{self.began}", StepSucceeded(), self.began)

    def create(self, plain, owner=None):
        """Anything but a pod, from a plain manifest. Returns its ref."""
        manifest = msgspec.convert(plain, Manifest)
        if KINDS[manifest.kind].namespaced and not manifest.namespace:
            manifest.metadata.namespace = "default"
        manifest.metadata.owner_references = self.owners(owner)
        if manifest.kind == "Node":
            event = NodeJoined(manifest)
        elif hasattr(manifest, "spec") and hasattr(manifest.spec, "replicas"):
            event = WorkloadCreated(manifest, manifest.spec.replicas, self.workload(owner))
        elif manifest.kind == "DaemonSet":
            event = WorkloadCreated(manifest, 0)
        else:
            event = ObjectCreated(manifest)
        self.emit(manifest.ref, event)
        return manifest.ref

    def owners(self, owner):
        return (self.state.objects[owner].as_owner(),) if owner else ()

    def workload(self, owner):
        return self.state.workload_of("default", self.owners(owner)[0]) if owner else ""

    def pod(self, name, owner=None, node=None, spec=ONE_CORE, labels=None):
        """Pending, or serving at once if it is given a node. Returns its ref."""
        if labels is None:
            labels = self.state.objects[owner].spec.template.metadata.labels if owner else {}
        ref = f"Pod/default/{name}"
        self.emit(ref, PodCreated(spec, labels, {}, self.owners(owner), self.workload(owner)))
        if node:
            self.bind(ref, node)
            self.start(ref)
        return ref

    def bind(self, pod, node):
        self.emit(pod, PodBound(node=node))

    def start(self, pod):
        self.emit(pod, PodReady(), self.emit(pod, PodStarted()))

    def fail(self, node, fault="power"):
        failed = self.step(f"fail {node}").emit(f"Node/{node}", NodeFailed(fault))
        for pod in self.state.pods_on(node).values():
            if pod.serving:
                self.emit(pod.ref, PodLost(), failed)

    def recover(self, node, fault="power"):
        self.emit(f"Node/{node}", NodeRecovered(fault))

    def info(self, seconds, finished=True):
        end = round(seconds * 1e6)
        return RunInfo(1, "script", 0, self.state.start, end, finished, __version__)

    def run(self, seconds, finished=True):
        if not self.state.settled:
            self.at(0)
        return Run(MemoryLog(self.info(seconds, finished), self.events, bytes))
