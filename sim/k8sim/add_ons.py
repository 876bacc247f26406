"""Starts the add-ons that a scenario asks for. One that is not asked for is not even imported."""

from k8sim.engine import Simulation
from k8sim.faults import Faults
from k8sim.scenario.inputs import Inputs
from k8sim.scheduler import Scheduler
from k8sim_events.objects.batch import CronJob
from k8sim_events.objects.workloads import Deployment


def start_add_ons(scheduler: Scheduler, faults: Faults, inputs: Inputs) -> None:
    if config := inputs.scenario.node_autoscaler:
        from k8sim.node_autoscaler.autoscaler import NodeAutoscaler
        from k8sim.node_autoscaler.groups import node_groups

        groups = node_groups(inputs.pools, config.groups, inputs.cluster)
        NodeAutoscaler(scheduler, faults, config, groups)
    if inputs.descheduler:
        from k8sim.descheduler.descheduler import Descheduler

        Descheduler(scheduler, inputs.descheduler)
    _mention_idle(scheduler.sim, inputs)


def _mention_idle(sim: Simulation, inputs: Inputs) -> None:
    """A dump may run an add-on whose settings the scenario does not give."""
    scales = inputs.scenario.node_autoscaler is not None
    remedies = {
        "cluster-autoscaler": "" if scales else "describe its groups under `node-autoscaler`",
        "descheduler": "" if inputs.descheduler else "give its policy under `descheduler`",
        "karpenter": "`node-autoscaler` simulates Cluster Autoscaler, which decides otherwise",
    }
    for document in inputs.cluster.documents:
        if isinstance(obj := document.manifest, Deployment | CronJob):
            for name, remedy in remedies.items():
                if remedy and obj.name.endswith(name):
                    sim.after(0, sim.notice, f"What {obj.ref} would do is not simulated: {remedy}.")
