"""Gathers the objects of files and folders into a `Bundle`."""

import os
import re
from collections import Counter
from pathlib import Path
from typing import Any

import msgspec

from k8sim.manifests import limits, unsimulated
from k8sim.manifests.bundle import Bundle, Document
from k8sim.manifests.decoding import Header, decode_as, decoder
from k8sim.manifests.files import read_utf8
from k8sim.manifests.last_applied import ANNOTATION, applied_fields
from k8sim.manifests.pods import PodDecoder, with_plain_token_name
from k8sim.manifests.stated_defaults import stated_defaults
from k8sim.manifests.text import is_array, json_documents, too_deep
from k8sim.manifests.versions import group_of, is_custom, simulated_type
from k8sim_events.errors import InputError
from k8sim_events.objects.kinds import KINDS, find_kind
from k8sim_events.objects.node import Node
from k8sim_events.objects.pod import Pod
from k8sim_events.wording import did_you_mean

_MAY_HOLD_OBJECTS = re.compile(r"\.(?:json|jsonl|ndjson|ya?ml|kyaml)(?:\.gz)?$", re.IGNORECASE)
_LOOKS_LIKE_OBJECTS = re.compile(rb"""(?:kind|apiVersion|metadata)["']?\s*:""")


class _NotAnObject(InputError):
    """A file of a folder is passed over for this, unless it holds objects too."""


class _Stated(msgspec.Struct):
    spec: dict[str, msgspec.Raw] | None = None


_decode_header = decoder(Header | list[msgspec.Raw] | None)


def read_bundle(path: Path, shown_as: str, recursive: bool = True) -> Bundle:
    """The objects in a file or a folder. Messages call it `shown_as`."""
    reader = _Reader()
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        reader.read_folder(path, shown_as, recursive)
    else:
        reader.read(read_utf8(path, shown_as), shown_as, _kind_by_path(path))
    return reader.bundle(shown_as)


def parse_bundle(text: str, source: str) -> Bundle:
    reader = _Reader()
    reader.read(text.encode(errors="replace"), source)
    return reader.bundle(source)


class _Reader:
    def __init__(self) -> None:
        self._documents: list[Document] = []
        self._left_out: Counter[str] = Counter()
        self._passed_over = 0
        self._pods = PodDecoder()
        self._seen: set[tuple[type, str, str]] = set()
        self._notices: dict[str, str] = {}
        """Each with the first place that called for it."""
        self._count = 0
        """Of objects and lists."""

    def bundle(self, source: str) -> Bundle:
        if not self._count:
            raise InputError(f"{source}: holds no Kubernetes objects")
        notices = [f"{text} ({place})" if place else text for text, place in self._notices.items()]
        return Bundle(self._documents, dict(self._left_out), self._passed_over, notices)

    def read_folder(self, folder: Path, shown_as: str, recursive: bool) -> None:
        paths = []
        for path in folder.rglob("*") if recursive else folder.iterdir():
            if path.is_file():
                paths.append(path.relative_to(folder))
            if len(paths) > limits.FILES:
                raise InputError(f"{shown_as}: holds more than the limit of {limits.FILES:,} files")
        for path in sorted(paths):
            before = self._count
            hidden = any(part.startswith(".") for part in path.parts)
            if _MAY_HOLD_OBJECTS.search(path.name) and not hidden:
                source = f"{shown_as.rstrip('/')}/{path.as_posix()}"
                data = read_utf8(folder / path, source)
                try:
                    if _LOOKS_LIKE_OBJECTS.search(data):
                        self.read(data, source, _kind_by_path(folder / path))
                except _NotAnObject:
                    if self._count > before:
                        raise
            self._passed_over += self._count == before

    def read(self, data: bytes, source: str, kind: str = "") -> None:
        """`kind` is for the items of a bare array that lack their own."""
        strays = []
        documents = json_documents(data, source, self._duplicate_key)
        self._make_room(len(documents), source)
        try:
            for number, body in enumerate(documents, 1):
                place = f"{source}, document {number}" if len(documents) > 1 else source
                try:
                    self._add(body, place, "", kind if is_array(body) else "")
                except _NotAnObject as stray:
                    strays.append(stray)
        except RecursionError:
            raise too_deep(source) from None
        except (UnicodeError, msgspec.DecodeError) as error:  # the syntax was checked before
            reason = "not text; save it as UTF-8" if "utf-8" in str(error).lower() else error
            raise InputError(f"{source}: {reason}") from None
        if strays:
            raise strays[0]

    def _make_room(self, objects: int, source: str) -> None:
        if self._count + objects > limits.OBJECTS:
            raise InputError(f"{source}: more than the limit of {limits.OBJECTS:,} objects")

    def _duplicate_key(self, what: str) -> None:
        self._notices.setdefault("of two equal keys the later stands, as with kubectl", what)

    def _add(self, body: Any, source: str, api_version: str, kind: str) -> None:
        """`api_version` and `kind` are those of a typed list, whose items may lack their own."""
        if kind in ("", "Pod") and (pod := self._pods.decode(body, source, kind == "Pod")):
            self._keep(Document(pod, source))
            return
        try:
            header = _decode_header(body)
        except msgspec.ValidationError:
            raise _NotAnObject(
                f"{source}: not a Kubernetes object or a list of them; "
                "kubectl writes those with `-o json` or `-o yaml`"
            ) from None
        if header is None:
            return
        if isinstance(header, list):
            self._add_items(header, source, api_version, kind)
            return
        api_version = header.api_version or api_version
        if not api_version and not header.kind and kind in KINDS:
            api_version = KINDS[kind].versions[0]
        kind = header.kind or kind
        item_kind = kind.removesuffix("List")
        if header.items and not kind:
            self._add_items(header.items, source, "", "")
        elif item_kind != kind and (header.items is not None or not is_custom(api_version)):
            self._count += 1
            self._add_items(header.items or [], source, api_version, item_kind)
        elif not kind or not (api_version or header.metadata):
            raise _no_kind(body, header, source)
        else:
            self._add_object(body, source, api_version, kind)

    def _add_items(self, items: list[Any], source: str, api_version: str, kind: str) -> None:
        self._make_room(len(items), source)
        for number, item in enumerate(items, 1):
            self._add(item, f"{source}, item {number}", api_version if kind else "", kind)

    def _add_object(self, body: Any, source: str, api_version: str, kind: str) -> None:
        known = simulated_type(api_version, kind, source)
        if known is None:
            self._leave_out(body, source, api_version, kind)
            return

        def unknown(path: str) -> None:
            self._notice(f"{kind} {path} is not a field of Kubernetes 1.34 and is ignored", source)

        if known is Pod:
            body = with_plain_token_name(body)
        manifest = decode_as(known, body, api_version, source, unknown)
        if api_version != manifest.api_version:
            self._notice(
                f"{kind} in {api_version} is read as {manifest.api_version}; "
                "Kubernetes 1.34 no longer serves that version",
                source,
            )
        has_spec = isinstance(getattr(manifest, "spec", None), msgspec.Struct)
        stated = (
            tuple(decoder(_Stated)(body).spec or ())
            if has_spec and known not in (Pod, Node)
            else ()
        )
        document = Document(manifest, source, stated)
        if stated and not manifest.uid:
            document.defaults = stated_defaults(body, manifest)
        elif stated and ANNOTATION in manifest.annotations:
            document.applied = applied_fields(body)
        self._keep(document)

    def _keep(self, document: Document) -> None:
        """A support bundle may hold an object twice, and so may `kubectl get all,pods`."""
        self._count += 1
        manifest = document.manifest
        if uid := manifest.metadata.uid:
            if (identity := (type(manifest), uid, manifest.metadata.name)) in self._seen:
                return
            self._seen.add(identity)
        for notice in unsimulated.about_fields(manifest):
            self._notice(notice, document.source)
        self._documents.append(document)

    def _leave_out(self, body: Any, source: str, api_version: str, kind: str) -> None:
        name = f"{kind}.{group_of(api_version)}" if kind in KINDS else kind
        self._count += 1
        self._left_out[name] += 1
        if notice := unsimulated.about_kind(name, is_custom(api_version), body):
            self._notice(notice, source)

    def _notice(self, text: str, source: str) -> None:
        self._notices.setdefault(text, source)


def _kind_by_path(path: Path) -> str:
    """Older support bundles name the kind only so: `nodes.json`, `pods/default.json`."""
    for name in (path.parent.name, path.name.partition(".")[0]):
        word = name.replace("-", "")
        if known := find_kind(word) or find_kind(word.removesuffix("s")):
            return known.__name__
    return ""


def _no_kind(body: Any, header: Header, source: str) -> InputError:
    problem = f"{source}: not a Kubernetes object: it has no "
    if header.kind:
        return _NotAnObject(f"{problem}`apiVersion`")
    keys = [key for key in msgspec.json.decode(body) if key != "kind"]
    misspelt = [key for key in keys if did_you_mean(key, ["kind"])]
    problem += f"`kind`; is {misspelt[0]!r} meant for it?" if misspelt else "`kind`"
    return InputError(problem) if header.api_version and header.metadata else _NotAnObject(problem)
