"""What reading a file or a folder gives."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, TypeAlias

import msgspec

from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.pod import Pod

StatedDefault: TypeAlias = tuple[tuple[str | int, ...], bool | int | str]
"""A field's path in its object, and its value."""


class Document(msgspec.Struct, omit_defaults=True):
    """One object, typed and redacted, and otherwise as its file has it."""

    manifest: Manifest
    source: str
    """Where it stands, for messages: `app.yaml, document 3`. Never an absolute path."""
    stated: tuple[str, ...] = ()
    """For kinds other than Pod and Node, the keys under `spec` that the file spells out."""
    applied: dict[str, Any] | None = None
    """The fields, without their values, of the file that a dump says was last applied."""
    defaults: tuple[StatedDefault, ...] = ()

    @property
    def server_written(self) -> bool:
        """Whether it tells of an object that exists, rather than asks for one."""
        manifest = self.manifest
        if isinstance(manifest, Pod) and manifest.status.phase:
            return bool(manifest.name)
        return bool(manifest.name and (manifest.uid or manifest.metadata.creation_timestamp))


class Bundle(msgspec.Struct, omit_defaults=True):
    documents: list[Document] = []
    left_out: dict[str, int] = {}
    """Objects of kinds that are not simulated, counted by kind."""
    passed_over: int = 0
    """Files of a folder that hold no objects."""
    notices: list[str] = []
    """What in these files could change a result and is not simulated."""

    @staticmethod
    def merge(bundles: Iterable["Bundle"]) -> "Bundle":
        whole = Bundle()
        for bundle in bundles:
            whole.documents += bundle.documents
            whole.left_out = dict(Counter(whole.left_out) + Counter(bundle.left_out))
            whole.passed_over += bundle.passed_over
            whole.notices += bundle.notices
        return whole
