"""The control plane's flags."""

from typing import Annotated

import msgspec

Positive = Annotated[float, msgspec.Meta(gt=0)]
Rate = Annotated[float, msgspec.Meta(ge=0)]
Count = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]


class Settings(msgspec.Struct, rename="kebab", forbid_unknown_fields=True, frozen=True):
    """Named as on kube-controller-manager's command line, with its defaults."""

    kube_api_qps: Positive = 20
    kube_api_burst: Count = 30
    node_monitor_period: str = "5s"
    node_monitor_grace_period: str = "50s"
    node_eviction_rate: Rate = 0.1
    secondary_node_eviction_rate: Rate = 0.01
    unhealthy_zone_threshold: Rate = 0.55
    large_cluster_size_threshold: Count = 50
    terminated_pod_gc_threshold: Count = 12_500
    horizontal_pod_autoscaler_sync_period: str = "15s"
    horizontal_pod_autoscaler_tolerance: Rate = 0.1
    horizontal_pod_autoscaler_downscale_stabilization: str = "5m"
    horizontal_pod_autoscaler_cpu_initialization_period: str = "5m"
    horizontal_pod_autoscaler_initial_readiness_delay: str = "30s"
    # These two are the API server's.
    default_not_ready_toleration_seconds: Count = 300
    default_unreachable_toleration_seconds: Count = 300
    # And this is metrics-server's, as its own manifest sets it.
    metric_resolution: str = "15s"
