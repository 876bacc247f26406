"""KubeSchedulerConfiguration, version v1."""

from typing import Annotated, Any, Literal

from msgspec import Meta, field

from k8sim_events.objects.meta import Carried, Model

DEFAULT_NAME = "default-scheduler"

Percent = Annotated[int, Meta(ge=0, le=100)]
Seconds = Annotated[int, Meta(gt=0, le=2**31)]


class PluginRef(Model):
    name: str
    weight: Annotated[int, Meta(ge=0, lt=2**31)] = 0


class PluginSet(Model):
    enabled: tuple[PluginRef, ...] = ()
    disabled: tuple[PluginRef, ...] = ()


Point = Literal[
    "multiPoint",
    "queueSort",
    "preEnqueue",
    "preFilter",
    "filter",
    "postFilter",
    "preScore",
    "score",
    "reserve",
    "permit",
    "preBind",
    "bind",
    "postBind",
]


class PluginConfig(Model):
    name: str
    args: dict[str, Any] = {}


class ProfileConfig(Model):
    scheduler_name: str = DEFAULT_NAME
    percentage_of_nodes_to_score: Percent | None = None
    plugins: dict[Point, PluginSet] = {}
    plugin_config: tuple[PluginConfig, ...] = ()


class ClientConnection(Model):
    qps: float = 0
    """Zero means 50; below zero, no limit."""
    burst: Annotated[int, Meta(ge=0)] = 0
    """Zero means 100."""
    kubeconfig: str = ""
    accept_content_types: str = ""
    content_type: str = ""

    def __post_init__(self) -> None:
        if not (self.qps <= 0 or 0.001 <= self.qps <= 1e9):
            raise ValueError("qps must be from 0.001 to 1e9, or negative for no limit")
        self.kubeconfig = ""  # a path on the user's machine, which a store has no use for


class SchedulerConfig(Model):
    api_version: Literal["kubescheduler.config.k8s.io/v1"] = "kubescheduler.config.k8s.io/v1"
    kind: Literal["KubeSchedulerConfiguration"] = "KubeSchedulerConfiguration"
    profiles: tuple[ProfileConfig, ...] = ()
    percentage_of_nodes_to_score: Percent = 0
    pod_initial_backoff_seconds: Seconds = 1
    pod_max_backoff_seconds: Seconds = 10
    client_connection: ClientConnection = field(default_factory=ClientConnection)
    extenders: tuple[Carried, ...] = ()
    # These shape the process, and not its decisions.
    parallelism: int = 16
    leader_election: Carried = None
    enable_profiling: bool | None = None
    enable_contention_profiling: bool | None = None
    delay_cache_until_active: bool = False
