"""Devices and the claims on them: resource.k8s.io/v1.

Fields of features that are alpha, and off, in Kubernetes 1.34 are carried and never read.
"""

from collections.abc import Iterator
from typing import TypeAlias

from msgspec import field

from k8sim_events.objects.meta import Carried, KubeObject, Model, ObjectMeta, Status
from k8sim_events.objects.placement import NodeSelector
from k8sim_events.objects.quantity import Quantity

VERSIONS = ("resource.k8s.io/v1",)
PROTECTION = "resource.kubernetes.io/delete-protection"
MOST_DEVICES = 32
"""In one claim."""
FOR_EACH_NODE = "sim/for-each-node"

DeviceId: TypeAlias = tuple[str, str, str]
"""The driver, the pool and the device's name."""
# `Attribute` has fields called `int` and `bool`.
_Int = int
_Bool = bool


class CelSelector(Model):
    expression: str = ""


class DeviceSelector(Model):
    cel: CelSelector = field(default_factory=CelSelector)


class DeviceConfig(Model):
    requests: tuple[str, ...] = ()
    opaque: Carried = None


class DeviceClassSpec(Model):
    selectors: tuple[DeviceSelector, ...] = ()
    config: tuple[DeviceConfig, ...] = ()
    extended_resource_name: Carried = None


class DeviceClass(KubeObject):
    versions = VERSIONS
    plural = "deviceclasses"
    namespaced = False

    spec: DeviceClassSpec = field(default_factory=DeviceClassSpec)


class Attribute(Model):
    """Just one of these is set."""

    int: _Int | None = None
    bool: _Bool | None = None
    string: str | None = None
    version: str | None = None


class Capacity(Model):
    value: Quantity
    request_policy: Carried = None


class Device(Model):
    name: str
    attributes: dict[str, Attribute] = {}
    """A name without a domain is in the driver's."""
    capacity: dict[str, Capacity] = {}
    all_nodes: Carried = None
    allow_multiple_allocations: Carried = None
    binding_conditions: Carried = None
    binding_failure_conditions: Carried = None
    binds_to_node: Carried = None
    consumes_counters: Carried = None
    node_name: Carried = None
    node_selector: Carried = None
    taints: Carried = None


class Pool(Model):
    name: str = ""
    generation: int = 0
    resource_slice_count: int = 0


class SliceSpec(Model):
    driver: str = ""
    pool: Pool = field(default_factory=Pool)
    node_name: str = ""
    node_selector: NodeSelector | None = None
    all_nodes: bool = False
    devices: tuple[Device, ...] = ()
    per_device_node_selection: Carried = None
    shared_counters: Carried = None


class ResourceSlice(KubeObject):
    versions = VERSIONS
    plural = "resourceslices"
    namespaced = False

    spec: SliceSpec = field(default_factory=SliceSpec)

    @property
    def is_pattern(self) -> bool:
        """Whether it only says what each node that it selects is to publish."""
        return self.annotations.get(FOR_EACH_NODE) == "true"


class Ask(Model):
    """So many devices of a class."""

    device_class_name: str = ""
    selectors: tuple[DeviceSelector, ...] = ()
    allocation_mode: str = ""
    count: int = 0
    capacity: Carried = None
    tolerations: Carried = None


class ExactRequest(Ask):
    admin_access: bool | None = None


class SubRequest(Ask):
    name: str = ""


class DeviceRequest(Model):
    name: str = ""
    exactly: ExactRequest | None = None
    first_available: tuple[SubRequest, ...] = ()

    @property
    def ways(self) -> dict[str, Ask]:
        """What would satisfy it, the best first, by the name that a result carries."""
        if self.exactly:
            return {self.name: self.exactly}
        return {f"{self.name}/{way.name}": way for way in self.first_available}


class DeviceConstraint(Model):
    requests: tuple[str, ...] = ()
    match_attribute: str = ""
    distinct_attribute: Carried = None


class DeviceClaim(Model):
    requests: tuple[DeviceRequest, ...] = ()
    constraints: tuple[DeviceConstraint, ...] = ()
    config: tuple[DeviceConfig, ...] = ()

    def asks(self) -> Iterator[tuple[str, Ask]]:
        for request in self.requests:
            yield from request.ways.items()


class ResourceClaimSpec(Model):
    devices: DeviceClaim = field(default_factory=DeviceClaim)


class AllocatedDevice(Status):
    request: str
    driver: str
    pool: str
    device: str
    admin_access: bool | None = None

    @property
    def id(self) -> DeviceId:
        return self.driver, self.pool, self.device


class AllocatedDevices(Status):
    results: tuple[AllocatedDevice, ...] = ()


class Allocation(Status):
    devices: AllocatedDevices = field(default_factory=AllocatedDevices)
    node_selector: NodeSelector | None = None
    """The nodes that can use the devices; None for all."""


class Consumer(Status):
    resource: str
    name: str
    uid: str


class ResourceClaimStatus(Status):
    allocation: Allocation | None = None
    reserved_for: tuple[Consumer, ...] = ()


class ResourceClaim(KubeObject):
    versions = VERSIONS
    plural = "resourceclaims"

    spec: ResourceClaimSpec = field(default_factory=ResourceClaimSpec)
    status: ResourceClaimStatus = field(default_factory=ResourceClaimStatus)

    def is_reserved_for(self, uid: str) -> bool:
        return any(consumer.uid == uid for consumer in self.status.reserved_for)


class ResourceClaimTemplateSpec(Model):
    metadata: ObjectMeta = field(default_factory=ObjectMeta)
    spec: ResourceClaimSpec = field(default_factory=ResourceClaimSpec)


class ResourceClaimTemplate(KubeObject):
    versions = VERSIONS
    plural = "resourceclaimtemplates"

    spec: ResourceClaimTemplateSpec = field(default_factory=ResourceClaimTemplateSpec)


def device_claim_of(obj: ResourceClaim | ResourceClaimTemplate) -> DeviceClaim:
    return obj.spec.devices if isinstance(obj, ResourceClaim) else obj.spec.spec.devices
