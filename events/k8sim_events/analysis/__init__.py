"""From a log to answers. Importing this costs little: polars is loaded by the first table."""

from k8sim_events.analysis.many import Runs, compare
from k8sim_events.analysis.run import TABLES, Run
from k8sim_events.analysis.summary import Summary

__all__ = ["TABLES", "Run", "Runs", "Summary", "compare"]
