"""`rollout status`. Mirrors the status viewers in kubectl's polymorphichelpers."""

from functools import partial

from k8sim.engine import Process
from k8sim.kubectl import flags
from k8sim.kubectl.flags import Flag, integer, switch
from k8sim.kubectl.observing import observe
from k8sim.kubectl.rollout import Rollout, revision_of
from k8sim.kubectl.session import TIMED_OUT, CommandFailed, Session
from k8sim.kubectl.watch import Lull
from k8sim_events.objects.meta import find_condition
from k8sim_events.objects.workloads import DaemonSet, Deployment, StatefulSet
from k8sim_events.state import Record
from k8sim_events.views.statuses import new_replica_set


class RolloutStatus(Rollout):
    flags = (
        *Rollout.flags,
        flags.TIMEOUT,
        Flag("revision", integer, 0),
        switch("watch", "w", default=True),
    )

    def run(self, session: Session) -> Process:
        sim, timeout = session.sim, self.line["timeout"]
        yield Lull(sim.env)
        for record in self.targets.find(session):
            with session.carrying_on():
                if not self.line["watch"]:
                    self._is_done(session, record)
                    continue
                deadline = sim.now + timeout if timeout > 0 else None
                is_done = partial(self._is_done, session)
                if not (yield from observe(session, record.ref, is_done, deadline)):
                    raise CommandFailed(TIMED_OUT)

    def _is_done(self, session: Session, record: Record | None) -> bool:
        if record is None:
            raise CommandFailed("object has been deleted")
        if isinstance(record, Deployment):
            return self._deployment_is_done(session, record)
        if not isinstance(record, StatefulSet | DaemonSet):
            raise CommandFailed(f"no status viewer has been implemented for {record.kind}")
        strategy = record.spec.update_strategy
        if strategy.type != "RollingUpdate":
            raise CommandFailed("rollout status is only available for RollingUpdate strategy type")
        status = session.status_of(record)
        if isinstance(record, DaemonSet):
            done = min(status.updated_number_scheduled, status.number_available)
            return bool(done >= status.desired_number_scheduled)
        if status.ready_replicas < record.spec.replicas:
            return False
        if strategy.rolling_update is None:
            return bool(status.update_revision == status.current_revision)
        partition = strategy.rolling_update.partition or 0
        return bool(status.updated_replicas >= record.spec.replicas - partition)

    def _deployment_is_done(self, session: Session, deployment: Deployment) -> bool:
        wanted, running = self.line["revision"], revision_of(deployment)
        if wanted > 0 and wanted != running:
            raise CommandFailed(
                f"desired revision ({wanted}) is different from the running revision ({running})"
            )
        progress = find_condition(deployment.status.conditions, "Progressing")
        new = new_replica_set(session.sim.state, deployment)
        # A timeout that names another ReplicaSet is from before the latest change.
        if (
            progress
            and progress.reason == "ProgressDeadlineExceeded"
            and new
            and f'"{new.name}"' in progress.message
        ):
            raise CommandFailed(f'deployment "{deployment.name}" exceeded its progress deadline')
        status = session.status_of(deployment)
        updated = status.updated_replicas
        return bool(
            deployment.spec.replicas <= updated
            and status.replicas <= updated <= status.available_replicas
        )
