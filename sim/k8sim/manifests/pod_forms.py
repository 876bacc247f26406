"""The forms of those parts of a pod spec that are carried untyped, for checking what people write.

A run keeps these parts as they came. They are typed only here, since a stored spec or a server's
may hold anything.
"""

from k8sim_events.objects.container import Container, Handler, Lifecycle, Probe
from k8sim_events.objects.meta import Model
from k8sim_events.objects.pod import PodSpec


class _Named(Model):
    name: str = ""


class _Pair(_Named):
    value: str = ""


class _Socket(Model):
    host: str = ""
    port: int | str = 0


class _HttpGet(_Socket):
    http_headers: tuple[_Pair, ...] = ()
    path: str = ""
    scheme: str = ""


class _Grpc(Model):
    port: int = 0
    service: str = ""


class _Hook(Handler):
    http_get: _HttpGet | None = None
    tcp_socket: _Socket | None = None


class _Lifecycle(Lifecycle):
    post_start: _Hook | None = None
    pre_stop: _Hook | None = None


class _Probe(Probe):
    http_get: _HttpGet | None = None
    tcp_socket: _Socket | None = None
    grpc: _Grpc | None = None


class _Profile(Model):
    type: str
    localhost_profile: str = ""


class _SeLinux(Model):
    level: str = ""
    role: str = ""
    type: str = ""
    user: str = ""


class _Windows(Model):
    gmsa_credential_spec: str = ""
    gmsa_credential_spec_name: str = ""
    host_process: bool = False
    run_as_user_name: str = ""


class _Security(Model):
    app_armor_profile: _Profile | None = None
    run_as_group: int = 0
    run_as_non_root: bool = False
    run_as_user: int = 0
    se_linux_options: _SeLinux | None = None
    seccomp_profile: _Profile | None = None
    windows_options: _Windows | None = None


class _Capabilities(Model):
    add: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()


class _ContainerSecurity(_Security):
    allow_privilege_escalation: bool = False
    capabilities: _Capabilities | None = None
    privileged: bool = False
    proc_mount: str = ""
    read_only_root_filesystem: bool = False


class _PodSecurity(_Security):
    fs_group: int = 0
    fs_group_change_policy: str = ""
    se_linux_change_policy: str = ""
    supplemental_groups: tuple[int, ...] = ()
    supplemental_groups_policy: str = ""
    sysctls: tuple[_Pair, ...] = ()


class _Mount(_Named):
    mount_path: str = ""
    mount_propagation: str = ""
    read_only: bool = False
    recursive_read_only: str = ""
    sub_path: str = ""
    sub_path_expr: str = ""


class _Container(Container):
    lifecycle: _Lifecycle | None = None
    liveness_probe: _Probe | None = None
    readiness_probe: _Probe | None = None
    startup_probe: _Probe | None = None
    security_context: _ContainerSecurity | None = None
    volume_mounts: tuple[_Mount, ...] = ()


class StrictPodSpec(PodSpec):
    containers: tuple[_Container, ...] = ()
    init_containers: tuple[_Container, ...] = ()
    image_pull_secrets: tuple[_Named, ...] = ()
    os: _Named | None = None
    security_context: _PodSecurity | None = None
