"""What must hold after every event, and once the trouble is over."""

from collections import Counter

from k8sim_events.facts import Event, autoscaling, containers, control_plane, nodes, probes, run
from k8sim_events.facts.devices import DevicesAllocated
from k8sim_events.facts.pods import PodBound, PodEvicted, PodLost, PodReady, PodStarted
from k8sim_events.objects.csi import CSINode
from k8sim_events.objects.devices import ResourceClaim
from k8sim_events.objects.placement import toleration_for
from k8sim_events.objects.policy import PodDisruptionBudget, ResourceQuota
from k8sim_events.objects.quantity import amounts
from k8sim_events.objects.storage import claims_of
from k8sim_events.objects.workloads import Deployment, ReplicaSet, StatefulSet

WITHOUT_CONTROL_PLANE = (
    *(run.StepStarted, run.StepSucceeded, run.StepFailed, run.FaultStruck, run.NoticeRaised),
    run.WarmUpEnded,
    *(nodes.NodeFailed, nodes.NodeRecovered, nodes.ReclaimAnnounced),
    *(PodStarted, PodReady, PodLost, containers.ImagePulled, containers.UsageChanged),
    *(containers.InitContainerPassed, containers.ContainerWaiting, containers.ContainerRestarted),
    *(autoscaling.LoadChanged, autoscaling.LoadShared),
    *(probes.ProbeFailed, control_plane.ControlPlaneFailed),
)
"""What happens on the machines, or in the scenario, and changes no object."""


class Watchdog:
    def __init__(self, sim):
        self.sim, self.state = sim, sim.state
        self.time = sim.now
        self.serving = set()
        sim.on(Event, self.check_envelope)
        sim.on(DevicesAllocated, self.check_devices)
        sim.on(PodBound, self.check_bind)
        sim.on(PodReady, self.check_ready)
        sim.on(PodEvicted, self.check_eviction)

    def require(self, condition, event, problem):
        assert condition, f"seed {self.sim.seed}, event {event.seq}, {event.subject}: {problem}"

    def check_envelope(self, event, _):
        self.require(event.time >= self.time, event, "time ran backwards")
        self.require(event.cause is None or 0 < event.cause < event.seq, event, "bad cause")
        self.require(event.story(), event, "it has no story")
        if self.sim.control_plane.down:
            possible = isinstance(event, WITHOUT_CONTROL_PLANE)
            self.require(possible, event, f"{type(event).__name__} with no control plane")
        if event.time > self.time:
            self.check_instant(event)
        self.time = event.time
        self.serving = {pod.ref for pod in self.state.pods.values() if pod.serving}
        self.dark = {name for name, machine in self.state.machines.items() if not machine.reachable}

    def check_instant(self, event):
        """The instant before `event` had settled."""
        for ref in self.serving & self.state.pods.keys():
            self.require(
                self.state.pods[ref].node not in self.dark, event, f"{ref} serves unreachable"
            )

    def check_bind(self, event, pod):
        if event.preassigned:
            return
        node = self.state.nodes[pod.node]
        self.require(event.cause == pod.born, event, "a bind is caused by the pod's creation")
        asked = Counter()
        for other in self.state.pods_on(pod.node).values():
            # The kubelet is yet to turn away a pod that came with a nodeName and does not fit.
            if not other.finished and (other is pod or other.started_at is not None):
                asked.update(other.shape.requests | {"pods": 1})
        room = amounts(node.status.allocatable)
        self.require(
            all(asked[name] <= room.get(name, 0) for name in asked), event, "node overfull"
        )
        barring = [taint for taint in node.spec.taints if taint.effect != "PreferNoSchedule"]
        tolerated = all(toleration_for(taint, pod.spec.tolerations) for taint in barring)
        self.require(tolerated, event, "bound past a taint")
        if claims_of(pod.name, pod.spec) and (drivers := self.state.get(CSINode, "", pod.node)):
            staying = (each for each in self.state.pods_on(pod.node).values() if not each.finished)
            disks = {claim for each in staying for claim in claims_of(each.name, each.spec)}
            self.require(len(disks) <= min(drivers.limits.values()), event, "too many disks")

    def check_devices(self, event, _):
        claims = [claim for claim in self.state.all(ResourceClaim) if claim.status.allocation]
        held = [(r.pool, r.device) for c in claims for r in c.status.allocation.devices.results]
        self.require(len(set(held)) == len(held), event, "a device serves two claims")

    def check_ready(self, event, pod):
        machine = self.state.machines.get(pod.node)
        self.require(machine and machine.reachable, event, "ready on a node out of reach")
        if self.sim.control_plane.down and not pod.static:
            self.require(pod.ready_changed_at < event.time, event, "reported to no control plane")

    def check_eviction(self, event, pod):
        for budget in self.state.in_namespace(PodDisruptionBudget, pod.namespace).values():
            if (
                pod.ready
                and pod.terminating_since == event.time
                and budget.spec.selector.matches(pod.labels)
            ):
                covered = self.state.select_pods(budget.spec.selector, pod.namespace)
                healthy = sum(other.ready and other.active for other in covered)
                self.require(healthy >= budget.status.desired_healthy, event, "past its budget")


def unsettled(state):
    """What is still wrong long after the last fault ended. Only a lack of room excuses it."""
    problems = [
        f"{pod.ref} is still terminating"
        for pod in state.pods.values()
        if pod.terminating and state.now - pod.terminating_since > 600_000_000
    ]
    problems += [
        f"{node.ref} is {node.readiness} with {node.spec.taints}"
        for node in state.nodes.values()
        if state.machines[node.name].reachable
        and (
            node.readiness != "True" or any(t.key.endswith("unreachable") for t in node.spec.taints)
        )
    ]
    problems += [
        f"{pod.ref} is taken for Ready, and does not serve"
        for pod in state.pods.values()
        if pod.ready and pod.active and not pod.serving
        if state.now - pod.started_at > 60_000_000  # with no probe, it is Ready before it answers
    ]
    # An outage may have refused the step that removes a taint, which then evicts for ever.
    evicting = any(t.effect == "NoExecute" for n in state.nodes.values() for t in n.spec.taints)
    if evicting or state.all(ResourceQuota):
        return problems
    for owner in [*state.all(Deployment), *state.all(StatefulSet)]:
        own = [pod for pod in state.pods.values() if pod.workload == owner.ref and pod.active]
        if any(not pod.node and pod.unschedulable for pod in own):
            continue
        if not sum(pod.serving for pod in own) == len(own) == owner.spec.replicas:
            problems.append(
                f"{owner.ref} wants {owner.spec.replicas}, and has {[p.name for p in own]}"
            )
        images = {pod.spec.containers[0].image for pod in own}
        if images - {owner.spec.template.spec.containers[0].image}:
            problems.append(f"{owner.ref} still runs {images}")
    problems += [
        f"{owned.ref} outlived its owner"
        for owned in [*state.pods.values(), *state.all(ReplicaSet)]
        if owned.controller
        and not state.owner(owned.controller)
        and not getattr(owned, "terminating", False)
    ]
    return problems
