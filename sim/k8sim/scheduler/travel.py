"""Takes a user's plugins to the processes that run a study's trials. They never reach a store."""

import inspect
import pickle
import sys
from contextlib import suppress
from functools import lru_cache

from k8sim.scheduler.config import SchedulerConfig
from k8sim.scheduler.plugin import Plugin
from k8sim.scheduler.plugins import find, is_built_in, register
from k8sim_events.errors import InputError
from k8sim_events.objects.shape import digest


def pack(config: SchedulerConfig) -> bytes:
    """A class from a notebook or a script goes whole, and one from a module by its name."""
    kinds = _foreign(config)
    if not kinds:
        return b""
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(kinds))
    except (TypeError, pickle.PicklingError) as error:
        names = ", ".join(kind.__name__ for kind in kinds)
        raise InputError(
            f"plugin {names} cannot be sent to other processes: {error}; "
            "make such objects in setup(), or install the plugin with an entry point"
        ) from None


def unpack(parcel: bytes) -> None:
    """Register what `pack` packed, in this process."""
    for kind in _opened(parcel) if parcel else ():
        register(kind)


def fingerprint(config: SchedulerConfig) -> str:
    """Differs after a change to a plugin's code or module; it may also differ without one."""
    parcel = pack(config)
    sources = []
    for kind in _foreign(config):
        for base in kind.__mro__:
            with suppress(KeyError, OSError, TypeError):  # then the parcel holds the code
                sources.append(inspect.getsource(sys.modules[base.__module__]))
    return digest([parcel, sources]) if parcel else ""


@lru_cache(maxsize=8)
def _opened(parcel: bytes) -> list[type[Plugin]]:
    return list(pickle.loads(parcel))


def _foreign(config: SchedulerConfig) -> list[type[Plugin]]:
    names = {ref.name for p in config.profiles for at in p.plugins.values() for ref in at.enabled}
    names |= {entry.name for p in config.profiles for entry in p.plugin_config}
    return [kind for name in sorted(names) if (kind := find(name)) and not is_built_in(kind)]
