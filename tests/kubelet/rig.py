"""Kubelets with just the API server and the node controller, to be driven directly."""

from k8sim.api import Api
from k8sim.controllers.node_lifecycle import NodeLifecycleController
from k8sim.engine import Simulation
from k8sim.kubelet import Kubelet
from k8sim.manifests import decode_manifest
from k8sim_events.durations import SECOND
from k8sim_events.facts.nodes import NodeFailed, NodeRecovered
from k8sim_events.facts.run import RUN, ClockStarted


class Rig:
    def __init__(self, *cluster):
        self.events = []
        self.sim = Simulation(self.events.append)
        self.api = Api(self.sim)
        self.kubelet = Kubelet(self.sim)
        NodeLifecycleController(self.sim, self.api)
        for manifest in cluster:
            self.create(manifest)
        self.sim.run_through(0)
        self.sim.emit(RUN, ClockStarted(), None)

    def fail(self, fault, start, end):
        """Have the node n1 suffer a fault between these seconds."""
        self.sim.at(start * SECOND, self.sim.emit, "Node/n1", NodeFailed(fault), None)
        self.sim.at(end * SECOND, self.sim.emit, "Node/n1", NodeRecovered(fault), None)

    def seconds(self, kind):
        return [event.time / SECOND for event in self.events if isinstance(event, kind)]

    def create(self, manifest):
        return self.api.create(decode_manifest(manifest, "test"), 1)
