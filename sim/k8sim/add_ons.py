"""Starts the add-ons that a scenario asks for. One that is not asked for is not even imported."""

from k8sim.faults import Faults
from k8sim.scenario.inputs import Inputs
from k8sim.scheduler import Scheduler


def start_add_ons(scheduler: Scheduler, faults: Faults, inputs: Inputs) -> None:
    if config := inputs.scenario.node_autoscaler:
        from k8sim.node_autoscaler.autoscaler import NodeAutoscaler
        from k8sim.node_autoscaler.groups import node_groups

        groups = node_groups(inputs.pools, config.groups, inputs.cluster)
        NodeAutoscaler(scheduler, faults, config, groups)
    if inputs.descheduler:
        from k8sim.descheduler.descheduler import Descheduler

        Descheduler(scheduler, inputs.descheduler)
