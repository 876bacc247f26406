"""Many independent tasks, on this machine's cores or on a Dask cluster.

A task is a function of this package and one argument. Both are pickled, so nothing is shared.
Only `Copies` share what their parent has built, and take any function.
"""

from contextlib import AbstractContextManager, nullcontext

from k8sim.parallel.copies import Copies
from k8sim.parallel.dask import connected
from k8sim.parallel.processes import local
from k8sim.parallel.tasks import Crash, Workers
from k8sim_events.arguments import whole_number
from k8sim_events.errors import InputError

__all__ = ["Copies", "Crash", "Workers", "how_many", "workers"]

MOST_WORKERS = 1024


def workers(count: int | None = None, dask: str | None = None) -> AbstractContextManager[Workers]:
    """`count` local processes, by default one for each core; or the Dask cluster at an address."""
    if dask is not None:
        if count is not None:
            raise InputError("a Dask cluster has its own workers; give `dask` or `workers`")
        return connected(dask)
    return nullcontext(Workers()) if count == 1 else local(how_many(count))


def how_many(count: int | None) -> int:
    """A user's number of workers, checked; by default, one for each core."""
    if count is None:
        from loky import cpu_count

        return int(cpu_count())
    return whole_number("workers", count, 1, MOST_WORKERS)
