"""`patch`."""

from typing import Any

import jsonpatch
import jsonpointer
import msgspec

from k8sim.kubectl import flags
from k8sim.kubectl.command import Edit
from k8sim.kubectl.command_line import CommandLine
from k8sim.kubectl.flags import Flag, choice, unsupported
from k8sim.kubectl.merging import merge_patch
from k8sim.kubectl.patch_fields import check_fields
from k8sim.kubectl.session import CommandFailed, Session
from k8sim.kubectl.targets import Targets
from k8sim.manifests import parse_document
from k8sim_events.errors import InputError
from k8sim_events.objects.redaction import erase_text, redact_json
from k8sim_events.state import Record

_OPERATION_FORM = 'a JSON patch is a list of {"op": ..., "path": "/...", "value": ...}'
_NEEDS = {
    **dict.fromkeys(("add", "replace", "test"), "value"),
    **dict.fromkeys(("copy", "move"), "from"),
    "remove": "path",
}


class Patch(Edit):
    flags = (
        *flags.FILES,
        flags.DRY_RUN,
        flags.LOCAL,
        Flag("patch", short="p"),
        Flag("type", choice("strategic", "merge", "json"), "strategic"),
        Flag("subresource", choice("status")),
        unsupported("patch-file", "write the patch in the step, after -p", takes_value=True),
    )

    @classmethod
    def redact(cls, line: CommandLine) -> None:
        targets = Targets(line, line.arguments)

        def without_secrets(text: str) -> str:
            if targets.left_out and not targets.kinds:
                return erase_text(text)
            patch = _read(text, line["type"])
            if line["type"] == "json":
                safe: Any = [_redact_operation(each, targets.kinds) for each in patch]
            else:
                check_fields(patch, (), targets.kinds)
                safe = redact_json(patch)
            return text if safe == patch else msgspec.json.encode(safe).decode()

        line.rewrite("patch", without_secrets)

    def __init__(self, line: CommandLine) -> None:
        super().__init__(line)
        self.targets = Targets(line, line.arguments)
        if not line["patch"]:
            raise InputError("must specify --patch or -p, with the patch as JSON or YAML")
        if line["subresource"]:
            self.targets.require("Node")

    def edit(self, session: Session, record: Record) -> None:
        form = self.line["type"]
        patch, live = _read(self.line["patch"], form), session.as_json(record)
        if form != "json":
            patched = merge_patch(live, patch, strategic=form == "strategic")
        else:
            try:
                patched = jsonpatch.apply_patch(live, patch)
            except (jsonpatch.JsonPatchException, jsonpointer.JsonPointerException, TypeError):
                raise CommandFailed(
                    "The request is invalid: a path of the JSON patch is not in "
                    f"{record.ref}, or a test did not hold"
                ) from None
        status = patched.pop("status", None)
        if self.line["subresource"]:
            patched = live | {"status": status}
            if _member(patched, "status", "conditions") != _member(live, "status", "conditions"):
                session.notice("patching a node's conditions is not simulated; use a `fail` step")
        elif "status" in live:
            patched["status"] = live["status"]
        if _identity(patched) != _identity(live):
            raise CommandFailed("At least one of apiVersion, kind and name was changed")
        session.update_to(patched, "the patch")


def _member(body: dict[str, Any], part: str, key: str) -> object:
    """A patch can leave anything in the place of a part."""
    return body[part].get(key) if isinstance(body.get(part), dict) else None


def _identity(body: dict[str, Any]) -> object:
    names = [_member(body, "metadata", key) for key in ("name", "namespace")]
    return body.get("apiVersion"), body.get("kind"), names


def _read(text: str, form: str) -> Any:
    try:
        patch = parse_document(text, "-p")
    except InputError:  # its message may quote the text
        raise InputError(
            "the patch is neither JSON nor YAML; check its quotes and braces"
        ) from None
    if form == "json" and not isinstance(patch, list):
        raise InputError(_OPERATION_FORM)
    if form != "json" and not isinstance(patch, dict):
        raise InputError("the patch must be an object; for a list of operations, add --type=json")
    return patch


def _redact_operation(operation: Any, kinds: list[str]) -> dict[str, Any]:
    needed = _NEEDS.get(str(operation.get("op"))) if isinstance(operation, dict) else None
    if needed is None or not {"path", needed} <= operation.keys():
        raise InputError(_OPERATION_FORM)
    safe = {key: operation[key] for key in ("op", "path", needed)}
    try:
        path = tuple(jsonpointer.JsonPointer(safe["path"]).parts)
        jsonpointer.JsonPointer(safe.get("from", ""))
    except (jsonpointer.JsonPointerException, TypeError):
        raise InputError(_OPERATION_FORM) from None
    if not path:
        raise InputError("a JSON patch of the whole object is not simulated; use replace -f")
    check_fields(safe.get("value"), path, kinds)
    return safe | {"value": redact_json(safe["value"], path)} if needed == "value" else safe
