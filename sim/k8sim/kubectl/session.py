"""One run of a command: what it can reach, and the errors that it has met."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from k8sim.api import Api, Refused
from k8sim.engine import Simulation
from k8sim.kubectl.last_applied import LastApplied
from k8sim.kubectl.watch import Watch
from k8sim.manifests import Bundle, decode_manifest
from k8sim.manifests.unsimulated import about_fields
from k8sim_events.errors import InputError, RunStopped
from k8sim_events.objects.kinds import Manifest
from k8sim_events.state import LivePod, Record
from k8sim_events.views import as_json, manifest_of

TIMED_OUT = "timed out waiting for the condition"
NO_SERVER = "The connection to the server was refused: the control plane is down"
_INVALID = re.compile(r'(\w+)[\w.]*(?= ".*?" is invalid)')


class CommandFailed(Exception):
    """kubectl would exit non-zero. The message is what it would print, an error a line."""


@dataclass
class Session:
    sim: Simulation
    api: Api
    files: Mapping[str, Bundle]
    watch: Watch
    last_applied: LastApplied
    cause: int
    errors: list[str] = field(default_factory=list)

    @contextmanager
    def carrying_on(self) -> Iterator[None]:
        """Keep an error for the end, as kubectl does while it has other objects to visit."""
        try:
            yield
        except Refused as refusal:
            self.errors.append(from_server(refusal))
        except RunStopped:
            raise
        except (CommandFailed, InputError) as error:
            self.errors.append(str(error))

    def notice(self, message: str) -> None:
        self.sim.notice(message, self.cause)

    def editable(self, record: Record) -> Manifest:
        """A copy to change and hand to `update`. Parts below its spec are shared."""
        return (
            manifest_of(self.sim.state, record)
            if isinstance(record, LivePod)
            else record.detached()
        )

    def status_of(self, record: Record) -> Any:
        """Its status as of now."""
        self.sim.state.now = self.sim.now  # pods become available with no event to mark it
        return getattr(manifest_of(self.sim.state, record), "status", None)

    def as_json(self, record: Record) -> dict[str, Any]:
        """What `kubectl get -o json` would print now."""
        self.sim.state.now = self.sim.now
        return as_json(self.sim.state, record)

    def update(self, manifest: Manifest) -> None:
        self.api.update(manifest, self.cause)

    def update_to(self, body: Any, source: str) -> None:
        """Like `update`, from JSON."""
        manifest = decode_manifest(body, source)
        for notice in about_fields(manifest):
            self.notice(notice)
        self.update(manifest)


def from_server(refusal: Refused, context: str = "") -> str:
    if refusal.reason == "Invalid" and (subject := _INVALID.match(refusal.message)):
        return f"The {subject[1]}{refusal.message[subject.end() :]}"
    return f"Error from server ({refusal.reason}): {context}{refusal.message}"
