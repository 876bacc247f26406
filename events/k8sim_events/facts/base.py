"""The envelope of an event, and the fold from events to state."""

from typing import Any

import msgspec

from k8sim_events.state import LivePod, State


class Event(msgspec.Struct, kw_only=True, omit_defaults=True):
    """The fields here are the envelope, filled in on emit. A subclass adds its own."""

    seq: int = 0
    """Its place in the run, from 1."""
    time: int = 0
    subject: str = ""
    """The ref of what it is about."""
    born: int = 0
    """The `seq` of the subject's creation, which tells apart objects that reuse a name."""
    node: str = ""
    cause: int | None = None
    """The `seq` of the event that led to it; None for a root."""

    def apply(self, state: State) -> Any:
        """Change `state`, and return the subject's record if it has one."""
        return None

    def story(self) -> str:
        """What happened, worded to follow the subject's name: "was bound to n1"."""
        raise NotImplementedError


class PodEvent(Event):
    def apply(self, state: State) -> LivePod:
        pod = state.pods[self.subject]
        self.change(pod, state)
        self.born = pod.born
        self.node = self.node or pod.node
        if pod.owners and not pod.removed:
            state.recount(pod)
        return pod

    def change(self, pod: LivePod, state: State) -> None:
        """Assign to the pod's fields. Dicts may be shared, so replace them whole."""


class ObjectEvent(Event):
    """An event about any object that exists."""

    def apply(self, state: State) -> Any:
        record = state.pods.get(self.subject) or state.objects[self.subject]
        if isinstance(record, LivePod):
            self.born, self.node = record.born, record.node
        else:
            self.born = state.born[self.subject]
            if record.kind == "Node":
                self.node = record.name
                state.node_changed(record.name)
        self.change(record, state)
        return record

    def change(self, record: Any, state: State, /) -> None:
        """Assign to fields of its metadata, spec or status. Anything deeper may be shared."""


def fold(state: State, event: Event) -> Any:
    """The only way that state changes, in a simulation and in a reader alike."""
    state.now = event.time
    return event.apply(state)


def generated_uid(seq: int) -> str:
    """A UUID-shaped name for what event `seq` created, in no order of creation."""
    digits = f"{seq * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128:032x}"
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"
