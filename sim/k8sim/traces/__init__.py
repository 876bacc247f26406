"""Replaying traces. Importing this does not import polars: most scenarios have no trace."""

from k8sim.traces.options import Synthetic, Trace
from k8sim.traces.sources import TraceInput

__all__ = ["Synthetic", "Trace", "TraceInput"]
