"""A scenario, as its YAML file and Python code both state it."""

from datetime import datetime
from typing import Annotated, Any, Literal

import msgspec

from k8sim.descheduler.policy import DeschedulerConfig
from k8sim.engine import Settings
from k8sim.faults.model import Fail, Fault
from k8sim.kubelet import Behaviour
from k8sim.load.model import Load
from k8sim.node_autoscaler.model import AutoscalerConfig
from k8sim.objectives import Objective
from k8sim.part import Duration, Part
from k8sim.traces import Trace


class EachNode(Part, kw_only=True):
    selector: str = ""
    at_once: Annotated[int, msgspec.Meta(ge=1)] = 1


class Step(Part, kw_only=True):
    """When: `at` or `after`. What: one of `kubectl`, `fail`, `sleep` and `steps`."""

    name: str = ""
    at: Duration | None = None
    after: str = ""
    """The name of an earlier step, or `previous`: start when that one has ended."""
    skip: bool = False
    """Leave it out, with the steps that follow it by `after`."""

    kubectl: str = ""
    fail: Fail | None = None
    sleep: Duration | None = None
    steps: tuple["Step", ...] = ()
    """Run one after another. The first that fails ends them, unless `keep_going`."""
    each_node: EachNode | None = None
    """Run `steps` for each of these nodes, with `$node` standing for its name."""
    keep_going: bool = False


class Scenario(Part, kw_only=True):
    until: Duration
    name: str = ""
    start: datetime | None = None
    warm_up: Duration | None = None
    """How long before 0s random faults are played, unmeasured. A study chooses; a run has none."""
    cluster: tuple[Any, ...] = ()
    """Paths of files or folders, node pools, and manifests."""
    pace: Literal["real", "unlimited"] = "real"
    flags: Settings = Settings()
    scheduler: str | dict[str, Any] | None = None
    """A KubeSchedulerConfiguration, or its path."""
    node_autoscaler: AutoscalerConfig | None = None
    descheduler: DeschedulerConfig | None = None
    pods: tuple[Behaviour, ...] = ()
    timeline: tuple[Step, ...] = ()
    faults: tuple[Fault, ...] = ()
    traces: tuple[Trace, ...] = ()
    load: tuple[Load, ...] = ()
    expect: tuple[Objective, ...] = ()
    variants: dict[str, Any] = {}
    """What `k8sim study` varies."""
    files: dict[str, Any] = {}
    """Manifests, as text or as objects, under the paths by which the rest names them."""
