"""Facts that can befall an object of any kind."""

from typing import Any

import msgspec

from k8sim_events.facts.base import Event, ObjectEvent, generated_uid
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.meta import (
    Condition,
    Labels,
    OwnerReference,
    find_condition,
    with_condition,
)
from k8sim_events.state import LivePod, Record, State


class ObjectCreated(Event):
    """Anything but a pod."""

    manifest: Manifest

    def apply(self, state: State) -> Manifest:
        obj = self.manifest.detached()
        meta = obj.metadata
        meta.uid = meta.uid or generated_uid(self.seq + state.uid_salt)
        meta.creation_timestamp = meta.creation_timestamp or state.calendar(self.time)
        state.add(obj, self.seq)
        self.born = self.seq
        return obj

    def story(self) -> str:
        return "was created"


class ObjectDeleted(ObjectEvent):
    """Anything but a pod. The garbage collector sees to what it still owns."""

    def change(self, obj: Manifest, state: State) -> None:
        state.remove(obj)

    def story(self) -> str:
        return "was deleted"


class Relabelled(ObjectEvent):
    labels: Labels
    before: Labels

    def change(self, record: Record, state: State) -> None:
        if isinstance(record, LivePod):
            record.labels = self.labels
            state.index_labels(record)
            state.recount(record)
        else:
            record.metadata.labels = self.labels

    def story(self) -> str:
        gained = [f"{k}={v}" for k, v in self.labels.items() if self.before.get(k) != v]
        lost = [f"{key}-" for key in self.before if key not in self.labels]
        return f"was labelled {' '.join(gained + lost)}"


class Annotated(ObjectEvent):
    changes: dict[str, str | None]
    """None removes a key."""

    def change(self, record: Record, state: State) -> None:
        merged = {**record.annotations, **self.changes}
        holder = record if isinstance(record, LivePod) else record.metadata
        holder.annotations = {key: value for key, value in merged.items() if value is not None}

    def story(self) -> str:
        return f"had annotations changed: {', '.join(self.changes)}"


class OwnerChanged(ObjectEvent):
    """It was adopted, or orphaned."""

    owners: tuple[OwnerReference, ...]
    before: tuple[OwnerReference, ...]
    workload: str = ""
    """The ref of its topmost owner from now on."""

    def change(self, record: Record, state: State) -> None:
        state.disown(record)
        if isinstance(record, LivePod):
            record.owners, record.workload = self.owners, self.workload
        else:
            record.metadata.owner_references = self.owners
        state.enrol(record)

    def story(self) -> str:
        names = ", ".join(f"{owner.kind}/{owner.name}" for owner in self.owners)
        return f"was adopted by {names}" if names else "was orphaned"


class Reconfigured(ObjectEvent):
    """Settings with no event of their own were changed, on anything but a pod."""

    settings: dict[str, Any]
    """New values as JSON, by Python field name: of the spec, or of an object that has none."""

    def change(self, obj: Manifest, state: State) -> None:
        holder = getattr(obj, "spec", None)
        holder = holder if isinstance(holder, msgspec.Struct) else obj
        for field in msgspec.structs.fields(holder):
            if field.name in self.settings:
                setattr(holder, field.name, msgspec.convert(self.settings[field.name], field.type))

    def story(self) -> str:
        return f"had settings changed: {', '.join(self.settings)}"


class ConditionChanged(ObjectEvent):
    """On anything but a pod."""

    condition: str
    status: str
    """True, False or Unknown; empty removes the condition."""
    reason: str = ""
    message: str = ""

    def change(self, obj: Any, state: State) -> None:
        conditions = obj.status.conditions
        if not self.status:
            obj.status.conditions = tuple(c for c in conditions if c.type != self.condition)
            return
        now = state.calendar(self.time)
        old = find_condition(conditions, self.condition)
        since = old.last_transition_time if old and old.status == self.status else now
        new = Condition(self.condition, self.status, self.reason, self.message, since, now)
        obj.status.conditions = with_condition(conditions, new)

    def story(self) -> str:
        if not self.status:
            return f"lost its {self.condition} condition"
        detail = self.message or self.reason
        return f"became {self.condition}={self.status}" + (f": {detail}" if detail else "")
