"""A container of a pod."""

from msgspec import field

from k8sim_events.objects.meta import Carried, Model
from k8sim_events.objects.quantity import ResourceList


class Resources(Model):
    requests: ResourceList = {}
    limits: ResourceList = {}
    claims: Carried = None


class ContainerPort(Model):
    container_port: int
    name: str = ""
    host_port: int = 0
    host_ip: str = field(name="hostIP", default="")
    protocol: str = ""


class EnvVar(Model):
    name: str
    value: str = ""
    value_from: Carried = None


class ExecAction(Model):
    command: tuple[str, ...] = ()


class SleepAction(Model):
    seconds: int = 0


class Handler(Model):
    exec: ExecAction | None = None
    http_get: Carried = None
    tcp_socket: Carried = None
    sleep: SleepAction | None = None


class Probe(Handler):
    grpc: Carried = None
    initial_delay_seconds: int = 0
    timeout_seconds: int = 1
    period_seconds: int = 10
    success_threshold: int = 1
    failure_threshold: int = 3
    termination_grace_period_seconds: int | None = None


class Lifecycle(Model):
    post_start: Handler | None = None
    pre_stop: Handler | None = None
    stop_signal: str = ""


class Container(Model):
    name: str
    image: str = ""
    image_pull_policy: str = ""
    command: tuple[str, ...] = ()
    args: tuple[str, ...] = ()
    env: tuple[EnvVar, ...] = ()
    ports: tuple[ContainerPort, ...] = ()
    resources: Resources = field(default_factory=Resources)
    restart_policy: str = ""
    liveness_probe: Probe | None = None
    readiness_probe: Probe | None = None
    startup_probe: Probe | None = None
    lifecycle: Lifecycle | None = None
    env_from: Carried = None
    resize_policy: Carried = None
    restart_policy_rules: Carried = None
    security_context: Carried = None
    stdin: bool = False
    stdin_once: bool = False
    termination_message_path: str = ""
    termination_message_policy: str = ""
    tty: bool = False
    volume_devices: Carried = None
    volume_mounts: Carried = None
    working_dir: str = ""

    @property
    def is_sidecar(self) -> bool:
        """For an init container: whether it keeps running beside the app containers."""
        return self.restart_policy == "Always"
