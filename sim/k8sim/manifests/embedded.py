"""Configuration that a cluster keeps in a ConfigMap."""

from collections.abc import Callable
from typing import Any

from k8sim.manifests.text import parse_document
from k8sim_events.errors import InputError


def embedded_document(
    given: str | dict[Any, Any], key: str, read: Callable[[str], str]
) -> tuple[Any, str]:
    """The document and what to call it, given itself, its ConfigMap, or the path of either."""
    source = given if isinstance(given, str) else key.removesuffix(".yaml")
    document = parse_document(read(given), source) if isinstance(given, str) else given
    match document:
        case {"kind": "ConfigMap", "data": dict(data)} if isinstance(data.get(key), str):
            return parse_document(data[key], f"{source}: data.{key}"), source
        case {"kind": "ConfigMap"}:
            raise InputError(f"{source}: the ConfigMap needs the key `{key}` in its data")
    return document, source
