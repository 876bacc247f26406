"""DeschedulerPolicy, version v1alpha2, as far as it is simulated."""

from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Meta, field

from k8sim.engine.settings import Count
from k8sim.part import Duration, Part
from k8sim_events.objects.meta import Carried, Model
from k8sim_events.objects.selectors import LabelSelector

Percents: TypeAlias = dict[str, Annotated[float, Meta(ge=0, le=100)]]
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


class DeschedulerConfig(Part, kw_only=True):
    """What a scenario says under `descheduler`."""

    policy: str | dict[str, Any]
    """A DeschedulerPolicy or the ConfigMap that holds one, or the path of either."""
    interval: Duration = "5m"
    """Its `--descheduling-interval`, or the period of its CronJob."""


class Names(Model):
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.include and self.exclude:
            raise ValueError("give either include or exclude, not both")

    def admit(self, *names: str) -> bool:
        if self.include:
            return any(name in self.include for name in names)
        return not any(name in self.exclude for name in names)


class Named(Model):
    name: str


class PriorityThreshold(Model):
    name: str = ""
    value: int | None = None

    def __post_init__(self) -> None:
        if self.name and self.value is not None:
            raise ValueError("give either name or value, not both")


class ClaimProtection(Model):
    protected_storage_classes: tuple[Named, ...] = ()


class ProtectionConfig(Model):
    claims: ClaimProtection = field(name="PodsWithPVC", default_factory=ClaimProtection)


class Protections(Model):
    default_disabled: tuple[
        Literal["PodsWithLocalStorage", "DaemonSetPods", "SystemCriticalPods", "FailedBarePods"],
        ...,
    ] = ()
    extra_enabled: tuple[
        Literal["PodsWithPVC", "PodsWithoutPDB", "PodsWithResourceClaims"], ...
    ] = ()
    config: ProtectionConfig = field(default_factory=ProtectionConfig)


class DefaultEvictor(Model):
    node_selector: str = ""
    node_fit: bool = False
    label_selector: LabelSelector | None = None
    namespace_label_selector: LabelSelector | None = None
    priority_threshold: PriorityThreshold = field(default_factory=PriorityThreshold)
    min_replicas: Count = 0
    min_pod_age: Duration = 0
    no_eviction_policy: Literal["", "Preferred", "Mandatory"] = ""
    pod_protections: Protections = field(default_factory=Protections)
    # The older way to say what `pod_protections` says.
    evict_local_storage_pods: bool = False
    evict_daemon_set_pods: bool = False
    evict_system_critical_pods: bool = False
    evict_failed_bare_pods: bool = False
    ignore_pvc_pods: bool = False
    ignore_pods_without_pdb: bool = field(name="ignorePodsWithoutPDB", default=False)

    def protections(self) -> set[str]:
        stated = self.pod_protections
        usual = {
            "PodsWithLocalStorage": not self.evict_local_storage_pods,
            "DaemonSetPods": not self.evict_daemon_set_pods,
            "SystemCriticalPods": not self.evict_system_critical_pods,
            "FailedBarePods": not self.evict_failed_bare_pods,
        }
        if stated.default_disabled or stated.extra_enabled:
            return {*usual, *stated.extra_enabled} - {*stated.default_disabled}
        extra = {
            "PodsWithPVC": self.ignore_pvc_pods,
            "PodsWithoutPDB": self.ignore_pods_without_pdb,
        }
        return {name for name, on in (usual | extra).items() if on}


class Args(Model, tag=True, kw_only=True):
    """A strategy's arguments. A subclass has the name of its plugin."""


class Scoped(Args, kw_only=True):
    namespaces: Names = field(default_factory=Names)
    label_selector: LabelSelector | None = None


class RemoveDuplicates(Scoped, kw_only=True):
    exclude_owner_kinds: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.label_selector:
            raise ValueError("it takes no labelSelector; give one to the DefaultEvictor")


class RemovePodsViolatingInterPodAntiAffinity(Scoped, kw_only=True):
    pass


class RemovePodsViolatingNodeAffinity(Scoped, kw_only=True):
    node_affinity_type: Annotated[
        tuple[
            Literal[
                "requiredDuringSchedulingIgnoredDuringExecution",
                "preferredDuringSchedulingIgnoredDuringExecution",
            ],
            ...,
        ],
        Meta(min_length=1),
    ]


class RemovePodsViolatingNodeTaints(Scoped, kw_only=True):
    include_prefer_no_schedule: bool = False
    included_taints: tuple[str, ...] = ()
    excluded_taints: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.included_taints and self.excluded_taints:
            raise ValueError("give either includedTaints or excludedTaints, not both")


class RemovePodsViolatingTopologySpreadConstraint(Scoped, kw_only=True):
    constraints: tuple[Literal["DoNotSchedule", "ScheduleAnyway"], ...] = ()
    topology_balance_node_fit: bool = True


class RemovePodsHavingTooManyRestarts(Scoped, kw_only=True):
    pod_restart_threshold: Annotated[int, Meta(ge=1)]
    including_init_containers: bool = False
    states: tuple[Literal["Running", "CrashLoopBackOff"], ...] = ()


class PodLifeTime(Scoped, kw_only=True):
    max_pod_life_time_seconds: Annotated[int, Meta(ge=0, lt=2**32)]
    states: tuple[str, ...] = ()
    including_init_containers: bool = False
    owner_kinds: Names = field(default_factory=Names)


class Utilization(Args, kw_only=True):
    thresholds: Annotated[Percents, Meta(min_length=1)]
    number_of_nodes: Count = 0
    evictable_namespaces: Names = field(default_factory=Names)

    def __post_init__(self) -> None:
        if self.evictable_namespaces.include:
            raise ValueError("evictableNamespaces can only exclude")


class EvictionLimits(Model):
    node: Count | None = None


class LowNodeUtilization(Utilization, kw_only=True):
    target_thresholds: Percents
    use_deviation_thresholds: bool = False
    eviction_limits: EvictionLimits = field(default_factory=EvictionLimits)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.thresholds.keys() != self.target_thresholds.keys():
            raise ValueError("thresholds and targetThresholds must name the same resources")
        for name, low in self.thresholds.items():
            if low > self.target_thresholds[name] and not self.use_deviation_thresholds:
                raise ValueError(f"the threshold for {name} is above its target; lower it")


class HighNodeUtilization(Utilization, kw_only=True):
    eviction_modes: tuple[Literal["OnlyThresholdingResources"], ...] = ()


Deschedule: TypeAlias = (
    PodLifeTime
    | RemovePodsHavingTooManyRestarts
    | RemovePodsViolatingInterPodAntiAffinity
    | RemovePodsViolatingNodeAffinity
    | RemovePodsViolatingNodeTaints
)
Balance: TypeAlias = (
    HighNodeUtilization
    | LowNodeUtilization
    | RemoveDuplicates
    | RemovePodsViolatingTopologySpreadConstraint
)


class Limits(Model, kw_only=True):
    """The top of a policy, which holds for all its profiles."""

    node_selector: str = ""
    max_no_of_pods_to_evict_per_node: Count | None = None
    max_no_of_pods_to_evict_per_namespace: Count | None = None
    max_no_of_pods_to_evict_total: Count | None = None
    grace_period_seconds: Count | None = None


class PluginSet(Model):
    enabled: tuple[str, ...] = ()
    disabled: tuple[str, ...] = ()


class PluginConfig(Model):
    name: str
    args: dict[str, Any] = {}


class WrittenProfile(Model):
    name: str = ""
    plugin_config: tuple[PluginConfig, ...] = ()
    plugins: dict[str, PluginSet] = {}


class WrittenPolicy(Limits, kw_only=True):
    """As its file has it."""

    api_version: Literal["descheduler/v1alpha2"]
    kind: Literal["DeschedulerPolicy"]
    profiles: tuple[WrittenProfile, ...] = ()
    eviction_failure_event_notification: Carried = None


class Profile(Model):
    evictor: DefaultEvictor
    deschedule: list[Deschedule]
    balance: list[Balance]


class Policy(Limits, kw_only=True):
    """Checked, and with each plugin's arguments in their place."""

    interval: int
    profiles: list[Profile]
