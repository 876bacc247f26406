"""Questions that take many runs: what breaks when a node goes, and how few nodes will do."""

from k8sim.audits.auditing import audit
from k8sim.audits.result import Audit
from k8sim.audits.sizes import Capacity
from k8sim.audits.sizing import capacity

__all__ = ["Audit", "Capacity", "audit", "capacity"]
