"""Takes out of an object whatever may be a secret, before it can reach a log.

Where a change must still start a rollout, or be refused, a short digest stands in for the value.
A digest lets a guess be tested, so any other value becomes the bare word `redacted`.
Redacting twice changes nothing.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import Any, TypeVar

from k8sim_events.durations import SECOND, parse_duration
from k8sim_events.objects.batch import CronJob, Job
from k8sim_events.objects.container import Container, Handler
from k8sim_events.objects.devices import (
    DeviceClass,
    DeviceConfig,
    ResourceClaim,
    ResourceClaimTemplate,
    device_claim_of,
)
from k8sim_events.objects.meta import KubeObject, ObjectMeta
from k8sim_events.objects.pod import Pod, PodSpec, PodStatus, PodTemplate
from k8sim_events.objects.storage import StorageClass
from k8sim_events.objects.workloads import (
    ControllerRevision,
    StatefulSet,
    Workload,
    readable_template,
    revision_data,
)

T = TypeVar("T", bound=KubeObject)

ERASED = "redacted"

_DIGEST = re.compile(r"redacted-[0-9a-f]{8}")
_SLEEP = re.compile(r"(?<![\w-])sleep\s+([0-9]{1,6}(?:\.[0-9]{1,6})?)([smh]?)(?![\w.])")

_KEPT_KEYS = (
    *("sim/", "deployment.kubernetes.io/", "kubernetes.io/config."),
    # These decide what happens, and may look secret by a container's name or by their length.
    "container.apparmor.security.beta.kubernetes.io/",
    "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes",
)
_SECRET_KEY = re.compile(
    r"last-applied|change-cause|pass(?:w|phrase|\b)|pwd|secret|token|credential|auth|private"
    r"|key\b|licen[sc]e|dsn|webhook|connection|cookie|signature",
    re.IGNORECASE,
)
_PLAIN_VALUE = re.compile(r"(?!.*://)[\w .,:/+*%-]{0,80}")
"""Short, and not JSON, YAML, a URL, a command line or `key=value` pairs."""

_WHOLLY_REDACTED = {
    *("args", "command", "httpHeaders"),
    *("options", "parameters", "repository", "volumeAttributes"),
}
_WHOLLY_ERASED = {"binaryData", "data", "ephemeralContainers", "mountOptions", "stringData"}
_VOLUMES_WITHOUT_OPTIONS = {
    *("name", "configMap", "downwardAPI", "emptyDir", "hostPath"),
    *("persistentVolumeClaim", "projected", "secret"),
}
_HARMLESS_WAITS = ("CrashLoopBackOff", "ErrImagePull", "ImagePullBackOff")


@lru_cache(maxsize=16384)
def redact_text(text: str) -> str:
    if text in ("", ERASED) or _DIGEST.fullmatch(text):
        return text
    return "redacted-" + blake2b(text.encode(errors="replace"), digest_size=4).hexdigest()


def erase_text(text: str) -> str:
    """For what nothing compares. A digest stays, or a stored run could not be played again."""
    return text if not text or _DIGEST.fullmatch(text) else ERASED


def redact_annotation(key: str, value: str, *, compared: bool = False) -> str:
    if _is_harmless(key, value):
        return value
    return redact_text(value) if compared else erase_text(value)


def redact(manifest: T) -> T:
    """Redact `manifest` in place, and return it."""
    # A template that a dump lacks is rebuilt from its pods.
    redact_metadata(manifest.metadata, compared=isinstance(manifest, Pod))
    if isinstance(manifest, Pod):
        redact_pod_spec(manifest.spec)
        redact_pod_status(manifest.status)
    elif isinstance(manifest, Workload | Job):
        _redact_template(manifest.spec.template)
        if isinstance(manifest, StatefulSet):
            for claim in manifest.spec.volume_claim_templates:
                redact_metadata(claim.metadata)
    elif isinstance(manifest, CronJob):
        redact_metadata(manifest.spec.job_template.metadata)
        _redact_template(manifest.spec.job_template.spec.template)
    elif isinstance(manifest, StorageClass):
        manifest.parameters = _redact_all(manifest.parameters)
        manifest.mount_options = tuple(map(erase_text, manifest.mount_options))
    elif isinstance(manifest, DeviceClass):
        _redact_device_config(manifest.spec.config, erase_text)
    elif isinstance(manifest, ResourceClaim | ResourceClaimTemplate):
        _redact_device_config(device_claim_of(manifest).config, redact_text)
        if isinstance(manifest, ResourceClaimTemplate):
            redact_metadata(manifest.spec.metadata)
    elif isinstance(manifest, ControllerRevision):
        manifest.data = _redact_revision(manifest)
    return manifest


def redact_json(value: Any, path: Sequence[str] = ()) -> Any:
    """A redacted copy of the part of an object at `path`, as in a patch. Indexes are ignored."""
    return _redact_part(value, tuple(key for key in path if not key.isdecimal() and key != "-"))


def redact_metadata(meta: ObjectMeta, *, compared: bool = True) -> None:
    if meta.annotations:
        meta.annotations = {
            k: redact_annotation(k, v, compared=compared) for k, v in meta.annotations.items()
        }


def redact_pod_spec(spec: PodSpec) -> None:
    for container in spec.init_containers + spec.containers:
        _redact_container(container)
    if spec.volumes:
        spec.volumes = tuple(
            volume if volume.keys() <= _VOLUMES_WITHOUT_OPTIONS else redact_json(volume)
            for volume in spec.volumes
        )
    if spec.ephemeral_containers:
        spec.ephemeral_containers = _redact_all(spec.ephemeral_containers, erase_text)


def redact_pod_status(status: PodStatus) -> None:
    """A termination message is a container's last output; a failed start quotes its command."""
    for container in status.init_container_statuses + status.container_statuses:
        for state in (container.state, container.last_state):
            for detail in (state.waiting, state.terminated):
                if detail and detail.message and detail.reason not in _HARMLESS_WAITS:
                    detail.message = erase_text(detail.message)


def _redact_part(value: Any, keys: tuple[str, ...]) -> Any:
    match keys, value:
        case _ if "opaque" in keys and keys[-1] != "opaque" and keys[-2:] != ("opaque", "driver"):
            return _redact_all(value)
        case (*_, "preStop" | "postStart", "exec", "command"), list() if sleep := _as_sleep(
            tuple(map(str, value))
        ):
            return list(sleep)
        case (*_, "annotations", key), str():
            return redact_annotation(key, value, compared=keys[:-1] != ("metadata", "annotations"))
        case (*_, "httpGet", "path"), str():
            return _redact_query(value)
        case (*_, "labels" | "matchLabels" | "nodeSelector"), dict():
            return value
        case (*_, "labels" | "matchLabels" | "nodeSelector", _), _:
            return value
        case _ if _WHOLLY_ERASED.intersection(keys):
            return _redact_all(value, erase_text)
        case _ if keys[-2:] == ("env", "value") or _WHOLLY_REDACTED.intersection(keys):
            return _redact_all(value)
        case _, dict():
            return {key: _redact_part(item, (*keys, key)) for key, item in value.items()}
        case _, list():
            return [_redact_part(item, keys) for item in value]
    return value


@lru_cache(maxsize=4096)
def _is_harmless(key: str, value: str) -> bool:
    if key.startswith(_KEPT_KEYS) or value in ("true", "false"):
        return True
    return bool(_PLAIN_VALUE.fullmatch(value)) and not _SECRET_KEY.search(key)


def _redact_template(template: PodTemplate) -> None:
    redact_metadata(template.metadata)
    redact_pod_spec(template.spec)


def _redact_device_config(configs: Iterable[DeviceConfig], hide: Callable[[str], str]) -> None:
    for config in configs:
        given = config.opaque
        config.opaque = _redact_all(given, hide)
        if isinstance(given, dict) and isinstance(given.get("driver"), str):
            config.opaque["driver"] = given["driver"]


def _redact_container(container: Container) -> None:
    if container.command or container.args:
        container.command = _redact_words(container.command)
        container.args = _redact_words(container.args)
    for variable in container.env:
        variable.value = redact_text(variable.value)
    for probe in (container.liveness_probe, container.readiness_probe, container.startup_probe):
        if probe:
            _redact_handler(probe)
    if container.lifecycle:
        for hook in (container.lifecycle.post_start, container.lifecycle.pre_stop):
            if hook:
                _redact_handler(hook, keep_sleep=True)


def _redact_handler(handler: Handler, *, keep_sleep: bool = False) -> None:
    if handler.exec:
        command = handler.exec.command
        handler.exec.command = (keep_sleep and _as_sleep(command)) or _redact_words(command)
    if handler.http_get:
        handler.http_get = _redact_part(handler.http_get, ("httpGet",))


def _redact_query(url: str) -> str:
    path, mark, query = url.partition("?")
    return path + mark + redact_text(query)


def _as_sleep(command: tuple[str, ...]) -> tuple[str, ...]:
    """`sleep`, the seconds that `command` sleeps in all, and its digest; empty if it does not."""
    if len(command) == 3 and command[0] == "sleep" and _DIGEST.fullmatch(command[2]):
        return command
    line = " ".join(command)
    naps = [parse_duration(number + (unit or "s")) for number, unit in _SLEEP.findall(line)]
    return ("sleep", f"{sum(naps) / SECOND:.12g}", redact_text(line)) if naps else ()


def _redact_revision(revision: ControllerRevision) -> Any:
    """Its template is redacted as its owner's is, so that the two still compare equal."""
    template = readable_template(revision)
    if template is None:
        return _redact_all(revision.data, erase_text)
    _redact_template(template)
    return revision_data(template)


def _redact_words(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(redact_text, words))


def _redact_all(value: Any, hide: Callable[[str], str] = redact_text) -> Any:
    """JSON with every string and number redacted, and its keys kept."""
    if isinstance(value, dict):
        return {key: _redact_all(item, hide) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_redact_all(item, hide) for item in value]
    return value if value is None or isinstance(value, bool) else hide(str(value))
