"""The kinds that group pods: namespaces and Services."""

from msgspec import field

from k8sim_events.objects.meta import Carried, KubeObject, Labels, Model


class Namespace(KubeObject):
    plural = "namespaces"
    short_names = ("ns",)
    namespaced = False

    spec: Carried = None
    status: Carried = None


class ServicePort(Model):
    port: int
    name: str = ""
    protocol: str = ""
    target_port: int | str | None = None
    node_port: int = 0
    app_protocol: str = ""


class ServiceSpec(Model):
    selector: Labels = {}
    ports: tuple[ServicePort, ...] = ()
    type: str = ""
    traffic_distribution: str = ""
    internal_traffic_policy: str = ""
    external_traffic_policy: str = ""
    publish_not_ready_addresses: bool = False
    allocate_load_balancer_node_ports: bool | None = None
    cluster_ip: str = field(name="clusterIP", default="")
    cluster_ips: tuple[str, ...] = field(name="clusterIPs", default=())
    external_ips: tuple[str, ...] = field(name="externalIPs", default=())
    external_name: str = ""
    health_check_node_port: int = 0
    ip_families: tuple[str, ...] = ()
    ip_family_policy: str = ""
    load_balancer_class: str = ""
    load_balancer_ip: str = field(name="loadBalancerIP", default="")
    load_balancer_source_ranges: tuple[str, ...] = ()
    session_affinity: str = ""
    session_affinity_config: Carried = None

    @property
    def externally_accessible(self) -> bool:
        return self.type in ("LoadBalancer", "NodePort") or bool(self.external_ips)


class Service(KubeObject):
    plural = "services"
    short_names = ("svc",)

    spec: ServiceSpec = field(default_factory=ServiceSpec)
    status: Carried = None
