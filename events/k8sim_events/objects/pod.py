"""A pod as a manifest. A running simulation keeps the flatter `LivePod`."""

from typing import Any, Literal, TypeAlias

from msgspec import field

from k8sim_events.objects.container import Container, Resources
from k8sim_events.objects.meta import (
    Carried,
    Condition,
    KubeObject,
    Labels,
    Model,
    ObjectMeta,
    Status,
    Timestamp,
)
from k8sim_events.objects.placement import Affinity, Toleration, TopologySpreadConstraint
from k8sim_events.objects.quantity import ResourceList

Phase = Literal["Pending", "Running", "Succeeded", "Failed", "Unknown"]
Volume: TypeAlias = dict[str, Any]
"""A name and one of some thirty sources, such as `emptyDir` or `persistentVolumeClaim`."""


class SchedulingGate(Model):
    name: str


class ReadinessGate(Model):
    condition_type: str


class PodResourceClaim(Model):
    name: str
    resource_claim_name: str = ""
    resource_claim_template_name: str = ""


class PodSpec(Model):
    containers: tuple[Container, ...] = ()
    init_containers: tuple[Container, ...] = ()
    resources: Resources | None = None
    overhead: ResourceList = {}
    node_name: str = ""
    node_selector: Labels = {}
    affinity: Affinity | None = None
    tolerations: tuple[Toleration, ...] = ()
    topology_spread_constraints: tuple[TopologySpreadConstraint, ...] = ()
    scheduler_name: str = ""
    scheduling_gates: tuple[SchedulingGate, ...] = ()
    priority: int | None = None
    priority_class_name: str = ""
    preemption_policy: str = ""
    runtime_class_name: str = ""
    restart_policy: str = ""
    termination_grace_period_seconds: int = 30
    active_deadline_seconds: int | None = None
    readiness_gates: tuple[ReadinessGate, ...] = ()
    volumes: tuple[Volume, ...] = ()
    host_network: bool = False
    resource_claims: tuple[PodResourceClaim, ...] = ()
    automount_service_account_token: bool | None = None
    dns_config: Carried = None
    dns_policy: str = ""
    enable_service_links: bool | None = None
    ephemeral_containers: Carried = None
    host_aliases: Carried = None
    host_ipc: bool = field(name="hostIPC", default=False)
    host_pid: bool = field(name="hostPID", default=False)
    host_users: bool | None = None
    hostname: str = ""
    hostname_override: str = ""
    image_pull_secrets: Carried = None
    os: Carried = None
    security_context: Carried = None
    service_account: str = ""
    service_account_name: str = ""
    set_hostname_as_fqdn: bool | None = field(name="setHostnameAsFQDN", default=None)
    share_process_namespace: bool | None = None
    subdomain: str = ""

    @property
    def has_empty_dir(self) -> bool:
        return any("emptyDir" in volume for volume in self.volumes)

    @property
    def lasting_containers(self) -> tuple[Container, ...]:
        """Those that run for as long as the pod does: app containers, then sidecars."""
        return (*self.containers, *(each for each in self.init_containers if each.is_sidecar))


class PodTemplate(Model):
    metadata: ObjectMeta = field(default_factory=ObjectMeta)
    spec: PodSpec = field(default_factory=PodSpec)


class StateDetail(Status):
    reason: str = ""
    message: str = ""
    exit_code: int | None = None
    started_at: Timestamp | None = None
    finished_at: Timestamp | None = None


class ContainerState(Status):
    waiting: StateDetail | None = None
    running: StateDetail | None = None
    terminated: StateDetail | None = None


class ContainerStatus(Status):
    name: str
    ready: bool | None = None
    restart_count: int | None = None
    image: str = ""
    started: bool | None = None
    state: ContainerState = field(default_factory=ContainerState)
    last_state: ContainerState = field(default_factory=ContainerState)


class MadeClaim(Status):
    name: str
    resource_claim_name: str = ""


class PodStatus(Status):
    phase: Phase | None = None
    conditions: tuple[Condition, ...] = ()
    reason: str = ""
    message: str = ""
    nominated_node_name: str = ""
    start_time: Timestamp | None = None
    qos_class: str = ""
    init_container_statuses: tuple[ContainerStatus, ...] = ()
    container_statuses: tuple[ContainerStatus, ...] = ()
    resource_claim_statuses: tuple[MadeClaim, ...] = ()

    @property
    def finished(self) -> bool:
        return self.phase in ("Succeeded", "Failed")

    @property
    def made_claims(self) -> dict[str, str]:
        return {each.name: each.resource_claim_name for each in self.resource_claim_statuses}


class Pod(KubeObject):
    plural = "pods"
    short_names = ("po",)

    spec: PodSpec = field(default_factory=PodSpec)
    status: PodStatus = field(default_factory=PodStatus)
