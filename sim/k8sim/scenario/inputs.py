"""A scenario with all its files read, checked and redacted: all that a run needs."""

from datetime import datetime

import msgspec

from k8sim.descheduler.policy import Policy
from k8sim.load.model import ResolvedLoad
from k8sim.manifests.bundle import Bundle
from k8sim.pools.model import NodePool
from k8sim.scenario.model import Scenario
from k8sim.scheduler import SchedulerConfig
from k8sim.traces import TraceInput


class Inputs(msgspec.Struct):
    """Stored with each run, so that it can be played again without its files."""

    scenario: Scenario
    """Without the parts that name files, which the fields below stand for."""
    source: str
    """The scenario's file, for messages."""
    start: datetime
    cluster: Bundle
    pools: list[NodePool]
    scheduler: SchedulerConfig
    files: dict[str, Bundle]
    """What steps name."""
    texts: dict[str, str]
    """What `pods` names."""
    loads: list[ResolvedLoad] = []
    traces: list[TraceInput] = []
    descheduler: Policy | None = None

    def encode(self) -> bytes:
        return msgspec.json.encode(self)

    @classmethod
    def decode(cls, data: bytes) -> "Inputs":
        return msgspec.json.decode(data, type=cls)
