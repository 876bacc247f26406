"""One Deployment's ReplicaSets, as a sync finds and changes them."""

from collections.abc import Mapping

from msgspec.structs import replace

from k8sim.api import Api
from k8sim.controllers.deployment_sizes import Limits
from k8sim.controllers.templates import labelled, unused_name
from k8sim.engine import Simulation
from k8sim.manifests import last_applied
from k8sim_events.facts.objects import Annotated, Reconfigured
from k8sim_events.facts.workloads import WorkloadScaled
from k8sim_events.objects.meta import ObjectMeta
from k8sim_events.objects.workloads import (
    REVISION,
    TEMPLATE_HASH,
    Deployment,
    ReplicaSet,
    ReplicaSetSpec,
    same_template,
)

DESIRED_REPLICAS = "deployment.kubernetes.io/desired-replicas"
MAX_REPLICAS = "deployment.kubernetes.io/max-replicas"
REVISION_HISTORY = "deployment.kubernetes.io/revision-history"
_NOT_COPIED = {
    REVISION,
    REVISION_HISTORY,
    DESIRED_REPLICAS,
    MAX_REPLICAS,
    last_applied.ANNOTATION,
}


def number(obj: Deployment | ReplicaSet, annotation: str, default: int = 0) -> int:
    text = obj.annotations.get(annotation, "")
    return int(text) if text.isdecimal() and len(text) < 19 else default


class ReplicaSets:
    def __init__(self, sim: Simulation, api: Api, deployment: Deployment) -> None:
        self._sim = sim
        self._api = api
        self._deployment = deployment
        self.limits = Limits.of(deployment.spec)
        owned = sim.state.family(deployment.uid).objects.values()
        self.all = sorted(
            (obj for obj in owned if isinstance(obj, ReplicaSet)),
            key=lambda obj: obj.metadata.creation_timestamp or sim.state.start,
        )
        """Oldest first."""
        template = deployment.spec.template
        self.new = next((s for s in self.all if same_template(s.spec.template, template)), None)
        self.old = [s for s in self.all if s is not self.new]
        self.writes = 0
        self.scalings = 0

    @property
    def active(self) -> list[ReplicaSet]:
        return [s for s in self.all if s.spec.replicas]

    @property
    def revision(self) -> int:
        """That of the Deployment's template, whether or not it has a ReplicaSet yet."""
        least = 1 + max((number(s, REVISION) for s in self.old), default=0)
        if self.new:
            return max(least, number(self.new, REVISION))
        return least if self.old else max(least, number(self._deployment, REVISION))

    @property
    def rescaled(self) -> bool:
        """Whether replicas changed since the ReplicaSets were last sized: isScalingEvent."""
        replicas = self.limits.replicas
        return any(number(s, DESIRED_REPLICAS, replicas) != replicas for s in self.active)

    def create_new(self, replicas: int, cause: int) -> ReplicaSet:
        """Raises `Refused` if, for one, a quota on ReplicaSets is full."""
        deployment, spec = self._deployment, self._deployment.spec
        name, suffix = unused_name(self._sim.state, ReplicaSet, deployment)
        label = {TEMPLATE_HASH: suffix}
        template = labelled(spec.template, label)
        selector = replace(spec.selector, match_labels=spec.selector.match_labels | label)
        metadata = ObjectMeta(
            name,
            deployment.namespace,
            labels=template.metadata.labels,
            annotations=self._inherited() | self._sizing(),
            owner_references=(deployment.as_owner(),),
        )
        self.writes += 1
        created = self._api.create(
            ReplicaSet(
                ReplicaSetSpec(selector, template, replicas, spec.min_ready_seconds),
                metadata=metadata,
            ),
            cause,
        )
        assert isinstance(created, ReplicaSet)
        self.new = created
        self.all.append(created)
        self.scalings += bool(replicas)
        self.sync_revision(cause)
        return created

    def sync_revision(self, cause: int) -> None:
        """Give the new ReplicaSet the highest revision, as it needs after an undo."""
        if not (new := self.new):
            return
        annotations = self._inherited()
        former = new.annotations.get(REVISION)
        if former and former != annotations[REVISION]:
            history = [*filter(None, [new.annotations.get(REVISION_HISTORY)]), former]
            annotations[REVISION_HISTORY] = ",".join(history)
        self._annotate(new, annotations, cause)
        self._annotate(self._deployment, {REVISION: annotations[REVISION]}, cause)
        if new.spec.min_ready_seconds != (seconds := self._deployment.spec.min_ready_seconds):
            self._sim.emit(new.ref, Reconfigured({"min_ready_seconds": seconds}), cause)

    def scale(self, replica_set: ReplicaSet, replicas: int, cause: int) -> None:
        writes = self.writes
        self._annotate(replica_set, self._sizing(), cause)
        if replicas != (before := replica_set.spec.replicas):
            self._sim.emit(replica_set.ref, WorkloadScaled(replicas, before), cause)
            self.writes = writes + 1  # size and annotations go in one update
            self.scalings += 1

    def trim_history(self, cause: int, by: str) -> None:
        excess = len(self.old) - self._deployment.spec.revision_history_limit
        if excess > 0:
            for old in sorted(self.old, key=lambda s: number(s, REVISION))[:excess]:
                if not old.spec.replicas and not self._sim.state.family(old.uid).active:
                    self._api.delete(old, cause, by)
                    self.writes += 1

    def _inherited(self) -> dict[str, str]:
        kept = {k: v for k, v in self._deployment.annotations.items() if k not in _NOT_COPIED}
        return kept | {REVISION: str(self.revision)}

    def _sizing(self) -> dict[str, str]:
        return {DESIRED_REPLICAS: str(self.limits.replicas), MAX_REPLICAS: str(self.limits.most)}

    def _annotate(
        self, obj: Deployment | ReplicaSet, wanted: Mapping[str, str], cause: int
    ) -> None:
        changes: dict[str, str | None] = {
            key: value for key, value in wanted.items() if obj.annotations.get(key) != value
        }
        if changes:
            self._sim.emit(obj.ref, Annotated(changes), cause)
            self.writes += 1
