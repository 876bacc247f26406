"""`cordon`, `uncordon` and `drain`."""

from collections import defaultdict
from typing import ClassVar

from k8sim.api.errors import aggregate, not_found
from k8sim.engine import Client, Process
from k8sim.kubectl import flags
from k8sim.kubectl.command import Command
from k8sim.kubectl.command_line import CommandLine
from k8sim.kubectl.evictions import Evictions, given_up_at, rate_limit
from k8sim.kubectl.flags import Flag, integer, switch
from k8sim.kubectl.session import Session
from k8sim.kubectl.targets import Targets
from k8sim_events.errors import InputError
from k8sim_events.facts.nodes import DrainCompleted, DrainFailed, DrainStarted
from k8sim_events.objects.node import Node
from k8sim_events.objects.selectors import parse_selector
from k8sim_events.objects.workloads import DaemonSet
from k8sim_events.state import LivePod, Record

_DAEMON = "DaemonSet-managed Pods (use --ignore-daemonsets to ignore)"
_LOCAL_STORAGE = "Pods with local storage (use --delete-emptydir-data to override)"
_UNMANAGED = "cannot delete Pods that declare no controller (use --force to override)"


class Cordon(Command):
    flags: ClassVar[tuple[Flag, ...]] = (flags.SELECTOR, flags.DRY_RUN)
    unschedulable = True

    def __init__(self, line: CommandLine) -> None:
        super().__init__(line)
        if not line.arguments and not line["selector"]:
            raise InputError(f"{line.verb} needs the names of nodes, or -l")
        self._targets = Targets(line, line.arguments, implied="node")
        self._targets.require("Node")

    def run(self, session: Session) -> Process:
        nodes = self._targets.find_some(session)
        if session.errors:
            return
        core = rate_limit(session.sim)
        for node in nodes:
            assert isinstance(node, Node)
            if node.spec.unschedulable != self.unschedulable:
                yield from core.request()
                if current := session.sim.state.nodes.get(node.name):
                    changed = current.detached()
                    changed.spec.unschedulable = self.unschedulable
                    session.update(changed)
        yield from self.then(session, nodes, core) or ()

    def then(self, session: Session, nodes: list[Record], core: Client) -> Process | None:
        """What follows once every node is cordoned."""
        return None


class Uncordon(Cordon):
    unschedulable = False


class Drain(Cordon):
    flags = (
        *Cordon.flags,
        flags.FORCE,
        flags.GRACE_PERIOD,
        flags.TIMEOUT,
        Flag("pod-selector", parse_selector, None),
        Flag("skip-wait-for-delete-timeout", integer, 0),
        switch("ignore-daemonsets"),
        switch("delete-emptydir-data"),
        switch("disable-eviction"),
    )

    def then(self, session: Session, nodes: list[Record], core: Client) -> Process:
        sim, policy = session.sim, rate_limit(session.sim)
        for node in nodes:
            yield from core.request()
            pods, errors = self._choose(session, node.name)
            started = DrainStarted(0 if errors else len(pods), node=node.name)
            cause = sim.emit(node.ref, started, session.cause)
            if not errors:
                evictions = Evictions(session, self.line, cause, core, policy)
                yield from evictions.remove(pods)
                errors = evictions.errors
            if errors:
                message = aggregate(errors)
                sim.emit(node.ref, DrainFailed(message, node=node.name), cause)
                session.errors.append(f'unable to drain node "{node.name}" due to error: {message}')
            else:
                sim.emit(node.ref, DrainCompleted(node=node.name), cause)

    def _choose(self, session: Session, node: str) -> tuple[list[LivePod], list[str]]:
        """The pods to remove, and why the drain may not begin. Mirrors GetPodsForDeletion."""
        selector = self.line["pod-selector"]
        chosen: list[LivePod] = []
        blockers: defaultdict[str, list[str]] = defaultdict(list)
        for _, pod in sorted(session.sim.state.pods_on(node).items()):
            if selector and not selector.matches(pod.labels):
                continue
            objection = self._objection(session, pod)
            if objection is None:
                chosen.append(pod)
            elif objection:
                blockers[objection].append(f"{pod.namespace}/{pod.name}")
        return chosen, [f"cannot delete {why}: {', '.join(who)}" for why, who in blockers.items()]

    def _objection(self, session: Session, pod: LivePod) -> str | None:
        """None for a pod that goes; empty for one that is passed over."""
        line, owner = self.line, pod.controller
        if session.watch.passed(given_up_at(pod, line["skip-wait-for-delete-timeout"])):
            return ""
        if owner and owner.kind == "DaemonSet" and not pod.finished:
            if session.sim.state.get(DaemonSet, pod.namespace, owner.name):
                return "" if line["ignore-daemonsets"] else _DAEMON
            if not line["force"]:
                return not_found("DaemonSet", owner.name).message
        if pod.static:
            return ""
        if pod.finished:
            return None
        if not line["delete-emptydir-data"] and pod.spec.has_empty_dir:
            return _LOCAL_STORAGE
        return None if owner or line["force"] else _UNMANAGED
