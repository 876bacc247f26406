"""One change to a scenario or to its manifests: a path, and the value to merge in there."""

import re
from collections import defaultdict
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

import msgspec
from msgspec.structs import replace

from k8sim.api import Refused
from k8sim.api.defaults import with_defaults
from k8sim.api.validation import validate
from k8sim.kubectl.merging import merge_patch
from k8sim.kubectl.patch_fields import check_fields
from k8sim.manifests import Bundle, Document
from k8sim.scenario.inputs import Inputs
from k8sim.scenario.load import Files, inline_bundle
from k8sim_events.errors import InputError
from k8sim_events.objects.kinds import find_kind
from k8sim_events.objects.pod import Pod
from k8sim_events.objects.redaction import redact_json
from k8sim_events.objects.selectors import LabelSelector
from k8sim_events.objects.workloads import DaemonSet, Deployment, StatefulSet, Workload
from k8sim_events.wording import did_you_mean

_OBJECT_FORM = "write a manifest's field as deployment/web:spec.replicas"
_MAY_HOLD_SECRETS = ("cluster", "files", "timeline")
_Rolls = Deployment | StatefulSet | DaemonSet


@dataclass(frozen=True)
class Change:
    kind: str
    """`pool`, a kind of object as kubectl spells it, or empty for the scenario itself."""
    name: str
    keys: tuple[str, ...]
    value: Any

    @classmethod
    def parse(cls, path: str, value: Any) -> "Change":
        target, _, fields = path.partition(":") if re.match(r"[\w-]+/", path) else ("", "", path)
        kind, _, name = target.partition("/")
        keys = [key.replace(r"\.", ".") for key in re.split(r"(?<!\\)\.", fields) if fields]
        if not all(keys) or not (kind or keys) or keys[:1] == ["variants"]:
            raise InputError(
                f"{path!r} is not a path; write one as faults.0.mttr, or {_OBJECT_FORM}"
            )
        return cls(kind, name, tuple(keys), value)

    @property
    def of_objects(self) -> bool:
        return self.kind not in ("", "pool")

    def shown(self) -> str | None:
        """The value, briefly, for a variant's name. None if it is long or could hold a secret."""
        value = self.value
        text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
        # A path may name a variable, as in env.TOKEN.value, where a patch has only its place.
        if self.of_objects and ("env" in self.keys[:-1] or redact_json(value, self.keys) != value):
            return None
        if not self.kind and self.keys[0] in _MAY_HOLD_SECRETS and re.search(r"[\s{]", text):
            return None
        return text.replace('"', "") if len(text) <= 40 else None

    def apply_to_scenario(self, stated: dict[str, Any], files: Files) -> Any:
        keys = self.keys
        if self.kind == "pool":
            keys = ("cluster", str(self._pool_index(stated)), *keys)
        elif keys[0] == "files" and keys[2:]:
            raise InputError(_OBJECT_FORM)
        elif keys[0] == "scheduler" and (keys[1:] or isinstance(self.value, dict)):
            given = stated.get("scheduler") or {
                "apiVersion": "kubescheduler.config.k8s.io/v1",
                "kind": "KubeSchedulerConfiguration",
            }
            stated = stated | {
                "scheduler": files.document(given) if isinstance(given, str) else given
            }
        return _patched(stated, keys, self.value)

    def apply_to_objects(self, inputs: Inputs) -> Inputs:
        """To those of the starting cluster, and those in the files that steps name."""
        kind = find_kind(self.kind)
        if kind is None:
            raise InputError(f"{self.kind!r} is neither `pool` nor a kind that is simulated")
        bundles = [inputs.cluster, *inputs.files.values()]
        found = [d.manifest for b in bundles for d in b.documents if isinstance(d.manifest, kind)]
        chosen = {
            id(each)
            for each in found
            if fnmatchcase(each.name, self.name)
            or fnmatchcase(f"{each.namespace or 'default'}/{each.name}", self.name)
        }
        if not chosen:
            hint = did_you_mean(self.name, [each.name for each in found]) if self.keys else ""
            raise InputError(
                f"no {kind.__name__} is called {self.name!r}{hint or f'; {_OBJECT_FORM}'}"
            )

        def patch(bundle: Bundle) -> Bundle:
            notices = list(bundle.notices)
            documents = [
                self._document(each, notices) if id(each.manifest) in chosen else each
                for each in bundle.documents
            ]
            return replace(bundle, documents=documents, notices=list(dict.fromkeys(notices)))

        files = {path: patch(bundle) for path, bundle in inputs.files.items()}
        return replace(
            inputs, cluster=_without_old_pods(inputs.cluster, patch(inputs.cluster)), files=files
        )

    def _document(self, document: Document, notices: list[str]) -> Document:
        live = msgspec.json.decode(msgspec.json.encode(document.manifest))
        patched = _patched(live, self.keys, self.value)
        # A dump's unknown fields are passed over, so a slip would be too.
        check_fields(patched, (), [document.manifest.kind])
        read = inline_bundle(patched, document.source)
        if [each.manifest.ref for each in read.documents] != [document.manifest.ref]:
            raise InputError("a variant cannot remove or rename an object; vary `cluster` instead")
        notices += read.notices
        new = read.documents[0]
        if new.manifest == document.manifest:
            return document
        if document.server_written and isinstance(new.manifest, Workload):
            try:  # loading trusts what a server wrote, and this no longer is that
                validate(with_defaults(new.manifest))
            except Refused as refusal:
                raise InputError(str(refusal)) from None
        stated = tuple(dict.fromkeys(document.stated + new.stated))
        return replace(document, manifest=new.manifest, stated=stated)

    def _pool_index(self, stated: dict[str, Any]) -> int:
        pools = {
            item.get("pool", "node"): index
            for index, item in enumerate(stated.get("cluster", ()))
            if isinstance(item, dict) and "kind" not in item
        }
        if self.name not in pools:
            raise InputError(f"there is no pool {self.name!r}{did_you_mean(self.name, pools)}")
        return pools[self.name]


def _without_old_pods(before: Bundle, after: Bundle) -> Bundle:
    """Leave out a dump's pods whose template changed, so that they are made anew by 0s.

    A rollout would spill into the time that is measured, or with OnDelete never start.
    """
    rolling: defaultdict[str, list[LabelSelector]] = defaultdict(list)
    for old, new in zip(before.documents, after.documents, strict=True):
        was, now = old.manifest, new.manifest
        if (
            isinstance(was, _Rolls)
            and isinstance(now, _Rolls)
            and was.spec.template != now.spec.template
        ):
            rolling[now.namespace].append(now.spec.selector)

    def outdated(pod: object) -> bool:
        return (
            isinstance(pod, Pod)
            and bool(pod.controller)
            and any(selector.matches(pod.labels) for selector in rolling[pod.namespace])
        )

    return replace(after, documents=[d for d in after.documents if not outdated(d.manifest)])


def _patched(live: Any, keys: tuple[str, ...], value: Any, field: str = "") -> Any:
    """A copy of `live`, with `value` merged in at `keys` as `kubectl patch` would."""
    if not keys:
        return merge_patch(live, value, strategic=True, field=field)
    key, rest = keys[0], keys[1:]
    if isinstance(live, list):
        chosen = [n for n, item in enumerate(live) if key in ("*", str(n), _name_of(item))]
        if not chosen:
            raise InputError(f"{field} has {len(live)} items, counted from 0, and none is {key!r}")
        if field == "cluster" and rest and any(_is_manifest(live[n]) for n in chosen):
            raise InputError(_OBJECT_FORM)
        return [
            _patched(item, rest, value) if n in chosen else item
            for n, item in enumerate(live)
            if rest or value is not None or n not in chosen
        ]
    if not isinstance(live, dict | None) or (not live and (key.isdecimal() or key == "*")):
        raise InputError(f"there is no {key!r} in {field or 'it'}; give {field or 'it'} whole")
    members = dict(live or {})
    members[key] = _patched(members.get(key), rest, value, key)
    return {name: member for name, member in members.items() if member is not None}


def _name_of(item: Any) -> Any:
    return item.get("name") if isinstance(item, dict) else None


def _is_manifest(item: Any) -> bool:
    return isinstance(item, dict) and "kind" in item
