"""Reading a pod's `sim/` annotations."""

from collections.abc import Mapping
from functools import lru_cache

import msgspec

from k8sim.kubelet.behaviour import BLANK, Script
from k8sim_events.errors import InputError
from k8sim_events.objects.batch import CronJob
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.pod import Pod, PodTemplate

PREFIX = "sim/"
KEYS = tuple(PREFIX + name for name in Script.__struct_encode_fields__)


def script_of(annotations: Mapping[str, str], holder: str) -> Script:
    """What the annotations say. `holder` names their object in an error."""
    given = tuple(item for item in annotations.items() if item[0].startswith(PREFIX))
    try:
        return _read(given) if given else BLANK
    except InputError as error:
        raise InputError(f"{holder}: {error}") from None


def check_annotations(manifest: Manifest, source: str) -> None:
    """Refuse a bad or misplaced `sim/` annotation before any pod is made from it."""
    holder = f"{source}: {manifest.kind}/{manifest.name or manifest.metadata.generate_name}"
    if isinstance(manifest, Pod):
        script_of(manifest.annotations, holder)
        return
    spec = getattr(manifest, "spec", None)
    if isinstance(manifest, CronJob):
        spec = manifest.spec.job_template.spec
    template = getattr(spec, "template", None)
    if isinstance(template, PodTemplate):
        script_of(template.metadata.annotations, holder)
        for key in KEYS:
            if key in manifest.annotations:
                raise InputError(f"{holder}: move the annotation {key} to its pod template")


@lru_cache(maxsize=4096)
def _read(given: tuple[tuple[str, str], ...]) -> Script:
    fields = {key.removeprefix(PREFIX): _value(key, text) for key, text in given}
    try:
        return msgspec.convert(fields, Script, strict=False)
    except (msgspec.ValidationError, InputError) as error:
        if len(given) == 1:
            raise InputError(f"annotation {given[0][0]}: {error}") from None
        for item in given:  # to name the one at fault
            _read((item,))
        raise InputError(f"its `sim/` annotations: {error}") from None


def _value(key: str, text: str) -> object:
    if key not in KEYS:
        raise InputError(f"unknown annotation {key}; use one of {', '.join(KEYS)}")
    if text.lstrip().startswith(("{", "[")):
        from k8sim.manifests import parse_document

        return parse_document(text, f"annotation {key}")
    if key == "sim/usage":
        raise InputError(
            f"annotation {key}: write it as '{{cpu: 200m, memory: 1Gi}}' or as a list of steps;"
            " only the scenario's `pods:` list can name a file"
        )
    return text
