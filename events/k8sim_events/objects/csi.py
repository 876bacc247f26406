"""What storage drivers tell the cluster of themselves: storage.k8s.io/v1."""

from collections.abc import Mapping

from msgspec import field

from k8sim_events.objects.meta import Carried, KubeObject, Model
from k8sim_events.objects.quantity import Quantity
from k8sim_events.objects.selectors import LabelSelector
from k8sim_events.objects.storage import PersistentVolume

VERSIONS = ("storage.k8s.io/v1",)


class TokenRequest(Model):
    audience: str = ""
    expiration_seconds: int | None = None


class CsiDriverSpec(Model):
    attach_required: bool = True
    storage_capacity: bool = False
    """Whether the scheduler is to consult its CSIStorageCapacity objects."""
    fs_group_policy: Carried = None
    node_allocatable_update_period_seconds: Carried = None
    pod_info_on_mount: bool = False
    requires_republish: bool = False
    se_linux_mount: Carried = None
    token_requests: tuple[TokenRequest, ...] = ()
    volume_lifecycle_modes: tuple[str, ...] = ()


class CSIDriver(KubeObject):
    versions = VERSIONS
    plural = "csidrivers"
    namespaced = False

    spec: CsiDriverSpec = field(default_factory=CsiDriverSpec)


def needs_attaching(volume: PersistentVolume, drivers: Mapping[str, CSIDriver]) -> bool:
    """It does, unless its driver says otherwise."""
    driver = volume.spec.csi and drivers.get(volume.spec.csi.driver)
    return not driver or driver.spec.attach_required


class AttachLimit(Model):
    count: int | None = None


class NodeDriver(Model):
    name: str = ""
    node_id: str = field(name="nodeID", default="")
    topology_keys: tuple[str, ...] = ()
    allocatable: AttachLimit | None = None


class CsiNodeSpec(Model):
    drivers: tuple[NodeDriver, ...] = ()


class CSINode(KubeObject):
    """The drivers on the node of the same name."""

    versions = VERSIONS
    plural = "csinodes"
    namespaced = False

    spec: CsiNodeSpec = field(default_factory=CsiNodeSpec)

    @property
    def limits(self) -> dict[str, int]:
        """How many volumes the node can have, for each driver that sets a limit."""
        return {
            driver.name: driver.allocatable.count
            for driver in self.spec.drivers
            if driver.allocatable and driver.allocatable.count is not None
        }


class CSIStorageCapacity(KubeObject):
    versions = VERSIONS
    plural = "csistoragecapacities"

    storage_class_name: str = ""
    node_topology: LabelSelector | None = None
    """None for no node at all."""
    capacity: Quantity | None = None
    maximum_volume_size: Quantity | None = None
