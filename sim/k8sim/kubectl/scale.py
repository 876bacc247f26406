"""`scale`."""

from k8sim.engine import Process
from k8sim.kubectl import flags
from k8sim.kubectl.command import Command
from k8sim.kubectl.command_line import CommandLine
from k8sim.kubectl.flags import Flag, integer
from k8sim.kubectl.session import CommandFailed, Session
from k8sim.kubectl.targets import Targets
from k8sim.kubectl.watch import Lull
from k8sim_events.durations import SECOND
from k8sim_events.errors import InputError
from k8sim_events.objects.workloads import Scalable


class Scale(Command):
    flags = (
        *flags.FILES,
        flags.SELECTOR,
        flags.ALL,
        flags.DRY_RUN,
        flags.TIMEOUT,
        flags.RESOURCE_VERSION,
        Flag("replicas", integer, -1),
        Flag("current-replicas", integer, -1),
    )

    def __init__(self, line: CommandLine) -> None:
        super().__init__(line)
        if line["replicas"] < 0:
            raise InputError("scale needs --replicas=COUNT, where COUNT is 0 or more")
        self._targets = Targets(line, line.arguments)
        self._targets.require("Deployment", "ReplicaSet", "ReplicationController", "StatefulSet")

    def run(self, session: Session) -> Process:
        """Unlike most commands, it stops at the first object that it cannot change."""
        records, expected = self._targets.find(session), self.line["current-replicas"]
        if not records and not self._targets.left_out:
            raise CommandFailed("no objects passed to scale")
        for record in records:
            if not isinstance(record, Scalable):
                raise CommandFailed(f"{record.kind} {record.name} has no replicas to scale")
            if expected not in (-1, record.spec.replicas):
                raise CommandFailed(
                    f"Expected replicas to be {expected}, was {record.spec.replicas}"
                )
            scaled = record.detached()
            scaled.spec.replicas = self.line["replicas"]
            session.update(scaled)
            if self.line["timeout"]:
                yield from self._await_count(session, record)

    def _await_count(self, session: Session, workload: Scalable) -> Process:
        """Until that many pods exist, ready or not."""
        began, watch = session.sim.now, session.watch

        def reached() -> bool:
            count: int = session.status_of(workload).replicas
            return (
                count == workload.spec.replicas or workload.spec.replicas != self.line["replicas"]
            )

        yield Lull(session.sim.env)
        yield from watch.until(reached, workload.ref, began + self.line["timeout"])
        if not reached():
            raise CommandFailed(f'timed out waiting for "{workload.name}" to be synced')
        yield watch.next_poll(began, SECOND)
