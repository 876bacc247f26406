"""The ControllerRevisions in which a StatefulSet or DaemonSet keeps its past templates."""

from collections.abc import Collection
from functools import cached_property

from k8sim.api import Api
from k8sim.api.pod_defaults import with_template_defaults
from k8sim.controllers.templates import unused_name
from k8sim.engine import Simulation
from k8sim_events.facts.objects import Reconfigured
from k8sim_events.objects.meta import ObjectMeta
from k8sim_events.objects.pod import PodTemplate
from k8sim_events.objects.workloads import (
    REVISION_HASH,
    STATEFUL_REVISION_HASH,
    ControllerRevision,
    DaemonSet,
    StatefulSet,
    readable_template,
    revision_data,
    same_template,
)


class Revision:
    def __init__(self, obj: ControllerRevision) -> None:
        self.obj = obj

    @cached_property
    def template(self) -> PodTemplate:
        return with_template_defaults(readable_template(self.obj) or PodTemplate())


class History:
    def __init__(self, sim: Simulation, api: Api, owner: StatefulSet | DaemonSet) -> None:
        self._sim = sim
        self._api = api
        self._owner = owner
        owned = sim.state.family(owner.uid).objects.values()
        self.revisions = sorted(
            (Revision(obj) for obj in owned if isinstance(obj, ControllerRevision)),
            key=lambda revision: revision.obj.revision,
        )
        """Oldest first."""

    def label(self, revision: Revision) -> str:
        """The `controller-revision-hash` of this revision's pods."""
        obj = revision.obj
        return obj.labels.get(REVISION_HASH, "") if isinstance(self._owner, DaemonSet) else obj.name

    def find(self, label: str) -> Revision | None:
        return next((r for r in self.revisions if self.label(r) == label), None)

    def record(self, cause: int) -> Revision:
        """The revision of the owner's template, made if need be, and numbered highest."""
        template = self._owner.spec.template
        highest = self.revisions[-1].obj.revision if self.revisions else 0
        found = (
            r
            for r in reversed(self.revisions)
            if same_template(r.template, template, as_spelt=True)
        )
        if (revision := next(found, None)) is None:
            revision = self._create(template, highest + 1, cause)
        elif revision.obj.revision < highest:  # an undo
            self._sim.emit(revision.obj.ref, Reconfigured({"revision": highest + 1}), cause)
        return revision

    def trim(self, in_use: Collection[str], cause: int, by: str) -> None:
        unused = [r for r in self.revisions if self.label(r) not in in_use]
        for revision in unused[: max(0, len(unused) - self._owner.spec.revision_history_limit)]:
            self._api.delete(revision.obj, cause, by)

    def _create(self, template: PodTemplate, number: int, cause: int) -> Revision:
        owner = self._owner
        name, suffix = unused_name(self._sim.state, ControllerRevision, owner)
        key = REVISION_HASH if isinstance(owner, DaemonSet) else STATEFUL_REVISION_HASH
        metadata = ObjectMeta(
            name,
            owner.namespace,
            labels=template.metadata.labels | {key: suffix},
            annotations=owner.annotations,
            owner_references=(owner.as_owner(),),
        )
        manifest = ControllerRevision(number, revision_data(template), metadata=metadata)
        created = self._api.create(manifest, cause)
        assert isinstance(created, ControllerRevision)
        self.revisions.append(Revision(created))
        return self.revisions[-1]
