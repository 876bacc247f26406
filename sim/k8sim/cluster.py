"""Wires the parts of a simulated cluster together."""

from k8sim.add_ons import start_add_ons
from k8sim.api import Api
from k8sim.controllers.cron_job import CronJobController
from k8sim.controllers.daemon_set import DaemonSetController
from k8sim.controllers.deployment import DeploymentController
from k8sim.controllers.garbage_collector import GarbageCollector
from k8sim.controllers.horizontal_autoscaler import HorizontalAutoscalerController
from k8sim.controllers.inferred import InferredController
from k8sim.controllers.job import JobController
from k8sim.controllers.node_lifecycle import NodeLifecycleController
from k8sim.controllers.pod_gc import PodGarbageCollector
from k8sim.controllers.replica_set import ReplicaSetController, ReplicationManager
from k8sim.controllers.resource_claim import ResourceClaimController
from k8sim.controllers.stateful_set import StatefulSetController
from k8sim.controllers.taint_eviction import TaintEvictionController
from k8sim.controllers.volumes import VolumeController
from k8sim.devices.drivers import DeviceDrivers
from k8sim.engine import Simulation
from k8sim.faults import Faults
from k8sim.gang import mention_idle_groups
from k8sim.kubectl import Kubectl
from k8sim.kubelet import Kubelet
from k8sim.load import Loads
from k8sim.scenario.inputs import Inputs
from k8sim.scenario.populate import populate
from k8sim.scenario.timeline import Timeline
from k8sim.scheduler import Scheduler
from k8sim_events.durations import parse_duration
from k8sim_events.facts.run import RUN, ClockStarted

CONTROLLERS = (
    NodeLifecycleController,
    TaintEvictionController,
    PodGarbageCollector,
    GarbageCollector,
    StatefulSetController,
    DaemonSetController,
    JobController,
    CronJobController,
    InferredController,
    ResourceClaimController,
)


class SimulatedCluster:
    """Every part subscribes before the first event, so each learns of all objects from the log."""

    def __init__(self, sim: Simulation, inputs: Inputs) -> None:
        self.sim = sim
        self.inputs = inputs
        self.api = Api(sim)
        VolumeController(sim, self.api, assume_storage=bool(inputs.pools or inputs.traces))
        DeviceDrivers(sim)
        self.kubelet = Kubelet(sim, inputs.scenario.pods, inputs.texts)
        loads = Loads(sim, self.kubelet, inputs.loads)
        self.autoscalers = HorizontalAutoscalerController(sim, self.kubelet, loads)
        DeploymentController(sim, self.api, ReplicaSetController(sim, self.api))
        ReplicationManager(sim, self.api)
        for controller in CONTROLLERS:
            controller(sim, self.api)
        self.scheduler = Scheduler(sim, self.api, inputs.scheduler)
        mention_idle_groups(self.scheduler)
        self.kubectl = Kubectl(sim, self.api, inputs.files)
        self.faults = Faults(sim, self.api, self.kubelet, self.kubectl)
        start_add_ons(self.scheduler, self.faults, inputs)
        self.replay = None
        if inputs.traces:
            from k8sim.traces.player import Replay  # imports polars

            outages = self.faults.outages
            self.replay = Replay(sim, self.api, self.kubelet, self.kubectl, outages, inputs.traces)

    def settle(self) -> None:
        """Build the starting cluster, and let it come to rest before the clock starts."""
        if self.replay:
            populate(self.sim, self.api, self.replay.starting_cluster(self.inputs.cluster))
            self.replay.settle(bool(self.inputs.pools))
        else:
            populate(self.sim, self.api, self.inputs.cluster)
        self.sim.run_through(0)
        self.autoscalers.settle()
        self.sim.emit(RUN, ClockStarted(), None)

    def play(self) -> None:
        sim, scenario = self.sim, self.inputs.scenario
        timeline = Timeline(sim, self.kubectl, self.faults)
        timeline.start(scenario.timeline)
        self.faults.start(scenario.faults)
        if self.replay:
            self.replay.start()
        sim.run_through(parse_duration(scenario.until))
        if self.replay:
            self.replay.finish()
        timeline.finish()
        self.autoscalers.finish()
        self.kubelet.finish()
        self.faults.finish()
