"""Wires the parts of a simulated cluster together."""

from collections.abc import Callable
from functools import partial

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
from k8sim.devices.drivers import NodeDrivers
from k8sim.engine import Simulation
from k8sim.faults import Faults
from k8sim.gang import mention_idle_groups
from k8sim.kubectl import Kubectl
from k8sim.kubelet import Kubelet
from k8sim.load import Loads
from k8sim.manifests import Bundle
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
        NodeDrivers(sim)
        self.kubelet = Kubelet(sim, inputs.scenario.pods, inputs.texts)
        loads = Loads(sim, self.kubelet, inputs.loads)
        self.autoscalers = HorizontalAutoscalerController(sim, self.kubelet, loads)
        DeploymentController(sim, self.api, ReplicaSetController(sim, self.api))
        ReplicationManager(sim, self.api)
        for controller in CONTROLLERS:
            controller(sim, self.api)
        self.scheduler = Scheduler(sim, self.api, inputs.scheduler)
        mention_idle_groups(self.scheduler)
        self.kubectl = Kubectl(sim, self.api, inputs.files, inputs.cluster.documents)
        self.faults = Faults(sim, self.api, self.kubelet, self.kubectl)
        start_add_ons(self.scheduler, self.faults, inputs)
        self._populate: Callable[[Bundle], None] = partial(populate, sim, self.api)
        self._on_start: list[Callable[[], None]] = []
        self._on_finish = [self.autoscalers.finish, self.kubelet.finish, self.faults.finish]
        if inputs.traces:
            self._add_replay()

    def _add_replay(self) -> None:
        from k8sim.traces.player import Replay  # imports polars

        sim, api, inputs = self.sim, self.api, self.inputs
        replay = Replay(sim, api, self.kubelet, self.kubectl, self.faults.outages, inputs.traces)

        def with_traces(cluster: Bundle) -> None:
            populate(sim, api, replay.starting_cluster(cluster))
            replay.settle(bool(inputs.pools))

        self._populate = with_traces
        self._on_start.append(replay.start)
        self._on_finish.append(replay.finish)

    def settle(self) -> None:
        """Build the starting cluster, and let it come to rest before the clock starts."""
        self._populate(self.inputs.cluster)
        self.sim.run_through(self.sim.now)
        self.autoscalers.settle()
        self.sim.emit(RUN, ClockStarted(), None)

    def play(self) -> None:
        sim, scenario = self.sim, self.inputs.scenario
        timeline = Timeline(sim, self.kubectl, self.faults)
        timeline.start(scenario.timeline)
        self.faults.start(scenario.faults)
        for start in self._on_start:
            start()
        sim.run_through(parse_duration(scenario.until))
        for finish in (timeline.finish, *self._on_finish):
            finish()
