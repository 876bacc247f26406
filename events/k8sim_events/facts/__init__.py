"""The event types. Each is a past-tense fact that knows how it changes the state."""

from importlib import import_module
from pkgutil import iter_modules

from k8sim_events.facts.base import Event, fold

EVENT_TYPES: dict[str, type[Event]] = {
    name: value
    for module in iter_modules(__path__)
    for name, value in vars(import_module(f"{__name__}.{module.name}")).items()
    if isinstance(value, type) and issubclass(value, Event)
}
"""Those of every module here, by the name that the store's `type` column holds."""


def type_names(*bases: type[Event]) -> list[str]:
    """The stored names of these event types and their subtypes."""
    return [name for name, kind in EVENT_TYPES.items() if issubclass(kind, bases)]


__all__ = ["EVENT_TYPES", "Event", "fold", "type_names"]
