"""What reading a file or a folder gives."""

import msgspec

from k8sim_events.objects.kinds import Manifest


class Document(msgspec.Struct, omit_defaults=True):
    """One object, typed and redacted, and otherwise as its file has it."""

    manifest: Manifest
    source: str
    """Where it stands, for messages: `app.yaml, document 3`. Never an absolute path."""
    stated: tuple[str, ...] = ()
    """For kinds other than Pod and Node, the keys under `spec` that the file spells out."""


class Bundle(msgspec.Struct, omit_defaults=True):
    documents: list[Document] = []
    left_out: dict[str, int] = {}
    """Objects of kinds that are not simulated, counted by kind."""
    passed_over: int = 0
    """Files of a folder that hold no objects."""
    notices: list[str] = []
    """What in these files could change a result and is not simulated."""
