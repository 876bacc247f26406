"""The workers of a Dask cluster."""

import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from typing import Any

from k8sim.edition import edition
from k8sim.parallel.tasks import Crash, R, T, Workers, as_finished, attempt
from k8sim_events import __version__
from k8sim_events.errors import InputError

_CONNECT_SECONDS = 10


class _Cluster(Workers):
    """Dask itself gives a lost worker's tasks to the others."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._executor: Executor = client.get_executor(pure=False)

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[tuple[T, R | Crash]]:
        from distributed import KilledWorker

        def submit(item: T) -> Future[R | Crash]:
            return self._executor.submit(attempt, function, item, edition())

        # Room to spare, for the workers that an adaptive cluster adds once it sees a queue.
        room = max(256, 4 * sum(self._client.nthreads().values()))
        try:
            for item, future in as_finished(submit, iter(items), room):
                try:
                    yield item, future.result()
                except KilledWorker:
                    yield item, Crash("each worker that tried it died; it may need more memory")
        except InputError:
            raise
        except Exception as error:  # tasks never raise anything else, so the cluster is at fault
            raise InputError(
                f"the Dask cluster failed ({type(error).__name__}: {error}); its scheduler and "
                f"workers must be up, with k8sim {__version__} installed"
            ) from None


@contextmanager
def connected(address: str) -> Iterator[Workers]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "Dask needs the `dask` extra; in k8sim's folder, run: pip install '.[dask]'"
        ) from None
    if "@" in address or not address:
        raise InputError("write the Dask scheduler's address as tcp://host:8786")
    try:
        client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address} ({error}); start one with `dask scheduler`"
        ) from None
    with client:
        if not client.nthreads():
            print(f"k8sim: waiting for a worker to join {address}", file=sys.stderr)
        yield _Cluster(client)
