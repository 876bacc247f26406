"""Where logs are kept: `sql.Store` for SQLite and PostgreSQL, or `MemoryLog`."""

from k8sim_events.store.log import Log, RunInfo
from k8sim_events.store.memory import MemoryLog

__all__ = ["Log", "MemoryLog", "RunInfo"]
