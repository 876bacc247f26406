"""`rollout pause`, `resume`, `restart` and `undo`."""

from collections.abc import Mapping
from copy import copy
from typing import ClassVar, TypeVar

from k8sim.engine import Process
from k8sim.kubectl import flags
from k8sim.kubectl.command import Edit
from k8sim.kubectl.command_line import CommandLine
from k8sim.kubectl.flags import Flag, integer
from k8sim.kubectl.last_applied import RESTARTED_AT
from k8sim.kubectl.session import CommandFailed, Session
from k8sim.kubectl.targets import Targets
from k8sim.kubectl.watch import Lull
from k8sim_events.objects.groups import resource_of
from k8sim_events.objects.pod import PodTemplate
from k8sim_events.objects.workloads import (
    REVISION,
    TEMPLATE_HASH,
    ControllerRevision,
    DaemonSet,
    Deployment,
    StatefulSet,
    template_of,
)
from k8sim_events.state import Record, State
from k8sim_events.views.statuses import new_replica_set, replica_sets

T = TypeVar("T")
ROLLING = ("Deployment", "StatefulSet", "DaemonSet")
_OWN_ANNOTATIONS = ("deployment.kubernetes.io/", "kubectl.kubernetes.io/last-applied")


def revision_of(record: Record) -> int:
    text = record.annotations.get(REVISION, "")
    return int(text) if text.isdecimal() else 0


def history_of(state: State, workload: Record) -> dict[int, ControllerRevision]:
    owned = state.family(workload.uid).objects.values()
    return {each.revision: each for each in owned if isinstance(each, ControllerRevision)}


def _refusal(record: Record, problem: str) -> CommandFailed:
    return CommandFailed(f'{resource_of(record.kind)} "{record.name}" {problem}')


class Rollout(Edit):
    flags: ClassVar[tuple[Flag, ...]] = (*flags.FILES, flags.SELECTOR)
    kinds: ClassVar[tuple[str, ...]] = ROLLING

    def __init__(self, line: CommandLine) -> None:
        super().__init__(line)
        self.targets = Targets(line, line.arguments)
        self.targets.require(*self.kinds)


class Pause(Rollout):
    kinds = ("Deployment",)
    paused, doing, already = True, "pausing", "is already paused"

    def edit(self, session: Session, record: Record) -> None:
        if not isinstance(record, Deployment):
            raise _refusal(record, f"{self.doing} is not supported")
        if record.spec.paused == self.paused:
            raise _refusal(record, self.already)
        deployment = record.detached()
        deployment.spec.paused = self.paused
        session.update(deployment)


class Resume(Pause):
    paused, doing, already = False, "resuming", "is not paused"


class Restart(Rollout):
    def edit(self, session: Session, record: Record) -> None:
        if not isinstance(record, Deployment | StatefulSet | DaemonSet):
            raise _refusal(record, "restarting is not supported")
        if isinstance(record, Deployment) and record.spec.paused:
            raise _refusal(record, "can't restart paused deployment (run rollout resume first)")
        stamp = f"{session.sim.state.calendar(session.sim.now):%Y-%m-%dT%H:%M:%SZ}"
        template = record.spec.template
        if template.metadata.annotations.get(RESTARTED_AT) == stamp:
            raise CommandFailed(
                f"failed to create patch for {record.name}: if restart has already been triggered "
                "within the past second, please wait before attempting to trigger another"
            )
        meta = copy(template.metadata)
        meta.annotations = meta.annotations | {RESTARTED_AT: stamp}
        workload = record.detached()
        workload.spec.template = PodTemplate(meta, template.spec)
        session.update(workload)


class Undo(Rollout):
    flags = (*Rollout.flags, flags.DRY_RUN, Flag("to-revision", integer, 0))

    def run(self, session: Session) -> Process:
        yield Lull(session.sim.env)  # a change made just now must have its revision first
        super().run(session)

    def edit(self, session: Session, record: Record) -> None:
        if isinstance(record, Deployment):
            self._undo_deployment(session, record)
        elif isinstance(record, StatefulSet | DaemonSet):
            history = history_of(session.sim.state, record)
            revision = self._pick(history, "no last revision to roll back to")
            workload = record.detached()
            workload.spec.template = template_of(revision)
            session.update(workload)
        else:
            raise CommandFailed(f'no rollbacker has been implemented for "{record.kind}"')

    def _undo_deployment(self, session: Session, record: Deployment) -> None:
        state = session.sim.state
        history = {revision_of(each): each for each in replica_sets(state, record)}
        history.pop(0, None)
        target = self._pick(history, f'no rollout history found for deployment "{record.name}"')
        if record.spec.paused:
            raise CommandFailed(
                "you cannot rollback a paused deployment; "
                "resume it first with 'kubectl rollout resume' and try again"
            )
        if target is new_replica_set(state, record):
            return
        meta = copy(target.spec.template.metadata)
        meta.labels = {key: value for key, value in meta.labels.items() if key != TEMPLATE_HASH}
        deployment = record.detached()
        deployment.spec.template = PodTemplate(meta, target.spec.template.spec)
        deployment.metadata.annotations = {
            **{k: v for k, v in target.annotations.items() if not k.startswith(_OWN_ANNOTATIONS)},
            **{k: v for k, v in record.annotations.items() if k.startswith(_OWN_ANNOTATIONS)},
        }
        session.update(deployment)

    def _pick(self, history: Mapping[int, T], too_short: str) -> T:
        if wanted := self.line["to-revision"]:
            if wanted not in history:
                raise CommandFailed(f"unable to find specified revision {wanted} in history")
            return history[wanted]
        if len(history) < 2:
            raise CommandFailed(too_short)
        return history[sorted(history)[-2]]
