"""What every Kubernetes object has in common."""

from collections.abc import Iterable
from copy import copy
from datetime import datetime
from typing import Annotated, Any, ClassVar, Self, TypeAlias

import msgspec

Labels: TypeAlias = dict[str, str]
Timestamp: TypeAlias = Annotated[datetime, msgspec.Meta(tz=True)]
IntOrPercent: TypeAlias = int | str
Carried: TypeAlias = Any
"""A field that no rule reads. It is kept so that a change to it still starts a rollout."""

_DROPPED = msgspec.Raw(b"null")


class Model(msgspec.Struct, rename="camel", omit_defaults=True, forbid_unknown_fields=True):
    """A part of a manifest. It lists all of Kubernetes' fields, so a misspelt one is caught.

    msgspec omits a default by identity, so equal values encode alike only if defaults are
    singletons: None, a bool, a small int, or something empty. Other defaults need `Explicit`.
    """


class Value(
    msgspec.Struct, frozen=True, rename="camel", omit_defaults=True, forbid_unknown_fields=True
):
    """Like `Model`, and hashable."""


class Explicit(Model, omit_defaults=False):
    """A part of a manifest that spells out its defaults, as the API server does."""


class Status(Model, forbid_unknown_fields=False):
    """A part that servers write. Fields that no rule reads are dropped."""


class OwnerReference(Model):
    kind: str
    name: str
    api_version: str = ""
    uid: str = ""
    controller: bool = False
    block_owner_deletion: bool = False


class ObjectMeta(Model):
    name: str = ""
    namespace: str = ""
    generate_name: str = ""
    uid: str = ""
    labels: Labels = {}
    annotations: Labels = {}
    owner_references: tuple[OwnerReference, ...] = ()
    finalizers: tuple[str, ...] = ()
    creation_timestamp: Timestamp | None = None
    deletion_timestamp: Timestamp | None = None
    deletion_grace_period_seconds: int | None = None
    generation: int = 0
    resource_version: str = ""
    self_link: str = ""
    managed_fields: msgspec.Raw = _DROPPED

    def __post_init__(self) -> None:
        self.managed_fields = _DROPPED  # half of a dump's bytes, and never read


class Condition(Status):
    type: str
    status: str
    reason: str = ""
    message: str = ""
    last_transition_time: Timestamp | None = None
    last_update_time: Timestamp | None = None
    last_heartbeat_time: Timestamp | None = None


class KubeObject(Model, tag_field="kind", tag=True, kw_only=True):
    """A whole object. A subclass is named for its kind and says how kubectl addresses it."""

    versions: ClassVar[tuple[str, ...]] = ("v1",)
    plural: ClassVar[str]
    short_names: ClassVar[tuple[str, ...]] = ()
    namespaced: ClassVar[bool] = True

    api_version: str = ""
    metadata: ObjectMeta = msgspec.field(default_factory=ObjectMeta)

    @property
    def kind(self) -> str:
        return type(self).__name__

    @property
    def name(self) -> str:
        return self.metadata.name

    @property
    def namespace(self) -> str:
        return self.metadata.namespace

    @property
    def uid(self) -> str:
        return self.metadata.uid

    @property
    def labels(self) -> Labels:
        return self.metadata.labels

    @property
    def annotations(self) -> Labels:
        return self.metadata.annotations

    @property
    def owners(self) -> tuple[OwnerReference, ...]:
        return self.metadata.owner_references

    @property
    def controller(self) -> OwnerReference | None:
        return controller_among(self.owners)

    @property
    def ref(self) -> str:
        return make_ref(type(self).__name__, self.metadata.namespace, self.metadata.name)

    def as_owner(self) -> OwnerReference:
        """The reference that this object's dependents carry."""
        return OwnerReference(self.kind, self.name, self.versions[0], self.uid, True, True)

    def detached(self) -> Self:
        """A copy whose metadata, spec and status can be assigned to. Deeper parts are shared."""
        twin = copy(self)
        for part in ("metadata", "spec", "status"):
            if hasattr(self, part):
                setattr(twin, part, copy(getattr(self, part)))
        return twin


def make_ref(kind: str, namespace: str, name: str) -> str:
    """How the log and the state name an object: `Pod/shop/web-0`, or `Node/n1`."""
    return f"{kind}/{namespace}/{name}" if namespace else f"{kind}/{name}"


def split_ref(ref: str) -> tuple[str, str, str]:
    """The kind, namespace and name in a ref."""
    kind, _, rest = ref.partition("/")
    namespace, _, name = rest.rpartition("/")
    return kind, namespace, name


def controller_among(owners: Iterable[OwnerReference]) -> OwnerReference | None:
    for owner in owners:
        if owner.controller:
            return owner
    return None


def find_condition(conditions: Iterable[Condition], kind: str) -> Condition | None:
    for condition in conditions:
        if condition.type == kind:
            return condition
    return None


def with_condition(conditions: tuple[Condition, ...], new: Condition) -> tuple[Condition, ...]:
    """`conditions` with `new` in the place of its type."""
    if find_condition(conditions, new.type) is None:
        return (*conditions, new)
    return tuple(new if old.type == new.type else old for old in conditions)


def scaled(value: IntOrPercent, total: int, *, round_up: bool) -> int:
    """A count, or a percentage of `total`, as a count."""
    if isinstance(value, int):
        return value
    return (int(value.removesuffix("%")) * total + 99 * round_up) // 100
