"""`rollout status`. Mirrors the status viewers in kubectl's polymorphichelpers."""

from functools import partial

from k8sim.engine import Process
from k8sim.kubectl import flags
from k8sim.kubectl.flags import Flag, integer, switch
from k8sim.kubectl.observing import observe
from k8sim.kubectl.rollout import Rollout, history_of, revision_of
from k8sim.kubectl.session import TIMED_OUT, CommandFailed, Session
from k8sim.kubectl.watch import Lull
from k8sim_events.objects.meta import find_condition
from k8sim_events.objects.workloads import (
    DaemonSet,
    Deployment,
    StatefulSet,
    same_template,
    template_of,
)
from k8sim_events.state import Record, State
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
        partition = (strategy.rolling_update and strategy.rolling_update.partition) or 0
        wanted = (
            record.status.desired_number_scheduled or 0
            if isinstance(record, DaemonSet)
            else record.spec.replicas
        )
        status = session.status_of(record)
        if isinstance(record, DaemonSet):
            done = min(status.updated_number_scheduled, status.number_available) >= wanted
        elif strategy.rolling_update is None:
            done = (
                status.ready_replicas >= wanted
                and status.update_revision == status.current_revision
            )
        else:
            done = status.ready_replicas >= wanted and status.updated_replicas >= wanted - partition
        return done and _is_observed(session.sim.state, record)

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


def _is_observed(state: State, workload: StatefulSet | DaemonSet) -> bool:
    """Whether its controller, which may be waiting on its rate limit, has met this template."""
    if not (history := history_of(state, workload)):
        return False
    latest = history[max(history)]
    is_noted = isinstance(workload, DaemonSet) or workload.status.update_revision == latest.name
    return is_noted and same_template(template_of(latest), workload.spec.template, as_spelt=True)
