"""A trace and what to do with it, as a scenario states them."""

from typing import Annotated

from msgspec import Meta, field

from k8sim.part import Duration, Part
from k8sim_events.objects.quantity import ResourceList

Share = Annotated[float, Meta(gt=0, le=1)]
Factor = Annotated[float, Meta(ge=1e-6, le=1e6)]


class Synthetic(Part, kw_only=True):
    tasks: Annotated[int, Meta(ge=1, le=10_000_000)] = 2000
    nodes: Annotated[int, Meta(ge=1, le=100_000)] = 20
    load: Annotated[float, Meta(ge=0.001, le=100)] = 0.8
    """The CPU that tasks ask for over time, as a share of what the nodes have."""


class Trace(Part, kw_only=True):
    format: str
    files: tuple[str, ...] = ()
    """The node file first, then the pod file."""
    since: Duration = field(name="from", default=0)
    """The time in the trace that becomes the run's 0s."""
    to: Duration | None = None
    sample: Share = 1.0
    """The share of tasks to keep."""
    sample_nodes: Share = 1.0
    rate: Factor = 1.0
    """How many times as fast the workload arrives."""
    scale: Factor | None = None
    """Multiplies tasks' CPU and memory. None leaves it to the format."""
    loop: bool = False
    apart: bool = True
    """Whether to keep a job's tasks on different nodes where the trace asks for that."""
    selector: str = ""
    """The nodes that a fault trace is laid over."""
    size: ResourceList = {}
    """Of nodes that the trace gives no size."""
    labels: dict[str, str] = {}
    """For the nodes that the trace adds."""
    columns: dict[str, str] = {}
    """For `csv`: the file's name for each of our columns, as `column` or `column:unit`."""
    generate: Synthetic | None = None
