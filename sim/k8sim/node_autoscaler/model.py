"""Node autoscaling, as a scenario states it."""

from typing import Annotated, Any

from msgspec import Meta

from k8sim.engine.settings import Count
from k8sim.part import Duration, Part
from k8sim.pools.model import Scaling

Share = Annotated[float, Meta(ge=0, le=1)]


class SelectedGroup(Scaling, kw_only=True):
    """Nodes of the starting cluster that scale as one pool."""

    name: str
    selector: str
    template: str = ""
    """The node that new ones are like. By default, each zone's first."""


class AutoscalerConfig(Part, kw_only=True):
    """But for the first two, these are Cluster Autoscaler's flags, with its defaults."""

    groups: tuple[SelectedGroup, ...] = ()
    priorities: str | dict[Any, Any] | None = None
    """The priority expander's ConfigMap, or its path, or just its table of patterns."""

    scan_interval: Duration = "10s"
    max_total_unready_percentage: Annotated[float, Meta(ge=0, le=100)] = 45
    ok_total_unready_count: Count = 3
    expendable_pods_priority_cutoff: int = -10

    expander: str = "least-waste"
    balance_similar_node_groups: bool = False
    enforce_node_group_min_size: bool = False
    max_nodes_total: Count = 0
    max_nodes_per_scaleup: Count = 1000
    new_pod_scale_up_delay: Duration = 0
    max_node_provision_time: Duration = "15m"
    initial_node_group_backoff_duration: Duration = "5m"
    max_node_group_backoff_duration: Duration = "30m"
    node_group_backoff_reset_timeout: Duration = "3h"

    scale_down_enabled: bool = True
    scale_down_unready_enabled: bool = True
    scale_down_utilization_threshold: Share = 0.5
    scale_down_gpu_utilization_threshold: Share = 0.5
    ignore_daemonsets_utilization: bool = False
    ignore_mirror_pods_utilization: bool = False
    scale_down_unneeded_time: Duration = "10m"
    scale_down_unready_time: Duration = "20m"
    scale_down_delay_after_add: Duration = "10m"
    scale_down_delay_after_delete: Duration = 0
    scale_down_delay_after_failure: Duration = "3m"
    unremovable_node_recheck_timeout: Duration = "5m"
    max_bulk_soft_taint_count: Count = 10
    max_scale_down_parallelism: Annotated[int, Meta(ge=1)] = 10
    max_drain_parallelism: Annotated[int, Meta(ge=1)] = 1

    skip_nodes_with_system_pods: bool = True
    skip_nodes_with_local_storage: bool = True
    skip_nodes_with_custom_controller_pods: bool = True
    blocking_system_pod_distruption_timeout: Duration = "1h"
    """Spelt as upstream spells it."""
    min_replica_count: Count = 0

    cordon_node_before_terminating: bool = True
    node_delete_delay_after_taint: Duration = "5s"
    max_pod_eviction_time: Duration = "2m"
    max_graceful_termination_sec: Count = 600
    daemonset_eviction_for_empty_nodes: bool = False
    daemonset_eviction_for_occupied_nodes: bool = True
