"""What a flag is, and the flags that several commands share."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from k8sim_events.durations import format_duration, parse_duration
from k8sim_events.errors import InputError
from k8sim_events.objects.selectors import parse_selector

_LARGEST = 2**31 - 1


class Flag(NamedTuple):
    name: str
    convert: Callable[[str], Any] = str
    default: Any = ""
    short: str = ""
    bare: str = ""
    """Its value when given alone. Such a flag takes another value only after `=`."""
    repeats: bool = False
    secret: bool = False


def boolean(text: str) -> bool:
    if text.lower() not in ("true", "t", "1", "false", "f", "0"):
        raise InputError("write true or false")
    return text.lower() in ("true", "t", "1")


def integer(text: str) -> int:
    try:
        number = int(text)
    except ValueError:
        raise InputError("write a whole number") from None
    if abs(number) > _LARGEST:
        raise InputError(f"the limit is {_LARGEST}")
    return number


def duration(text: str) -> int:
    length = -parse_duration(text[1:]) if text.startswith("-") else parse_duration(text)
    if re.search(r"[A-Zwy ]|[a-z]{3}|hr", text):
        raise InputError(f"kubectl would refuse {text!r}; write it as {format_duration(length)}")
    return length


def choice(*values: str, **aliases: str) -> Callable[[str], str]:
    def convert(text: str) -> str:
        if text not in values and text not in aliases:
            raise InputError(f"write one of {', '.join(values)}")
        return aliases.get(text, text)

    return convert


def switch(name: str, short: str = "", *, default: bool | None = False) -> Flag:
    return Flag(name, boolean, default, short, bare="true")


def many(name: str, short: str = "") -> Flag:
    return Flag(name, default=(), short=short, repeats=True)


def unsupported(name: str, fix: str, short: str = "", *, takes_value: bool = False) -> Flag:
    """A real flag whose effect is not simulated. A switch may still be set to false."""

    def refuse(text: str) -> None:
        if takes_value or boolean(text):
            raise InputError(f"it is not simulated; {fix}")

    return Flag(name, refuse, None, short, bare="" if takes_value else "true")


def pairs(text: str) -> dict[str, str]:
    """Read `cpu=1,memory=2Gi`."""
    items = [item.partition("=") for item in text.split(",") if item]
    if not all(key and sign for key, sign, _ in items):
        raise InputError("write KEY=VALUE pairs with commas between them")
    return {key: value for key, _, value in items}


# These say where a request goes or how its answer is printed, so they change no result.
_INERT = (
    "cache-dir certificate-authority chunk-size client-certificate client-key cluster context "
    "field-manager kubeconfig kuberc log-flush-frequency profile profile-output request-timeout "
    "template tls-server-name user username vmodule"
)
_INERT_SWITCHES = (
    "allow-missing-template-keys disable-compression insecure-skip-tls-verify "
    "match-server-version openapi-patch show-managed-fields warnings-as-errors"
)
GLOBAL = (
    Flag("namespace", short="n"),
    Flag("output", short="o"),
    Flag("v", short="v"),
    Flag("server", short="s", secret=True),
    Flag("token", secret=True),
    Flag("password", secret=True),
    Flag("validate", bare="strict"),
    *(Flag(name) for name in _INERT.split()),
    *(switch(name) for name in _INERT_SWITCHES.split()),
    *(
        unsupported(name, "steps act as an administrator, so leave it out", takes_value=True)
        for name in ("as", "as-group", "as-uid")
    ),
)

DRY_RUN = Flag("dry-run", choice("none", "client", "server"), "none", bare="client")
SELECTOR = Flag("selector", parse_selector, None, "l")
FIELD_SELECTOR = Flag("field-selector")
ALL = switch("all")
ALL_NAMESPACES = switch("all-namespaces", "A")
TIMEOUT = Flag("timeout", duration, 0)
GRACE_PERIOD = Flag("grace-period", integer, -1)
FORCE = switch("force")
LOCAL = unsupported("local", "it would change nothing, so leave it out")
SUBRESOURCE = unsupported("subresource", "change the object itself", takes_value=True)
RAW = unsupported("raw", "name the object or its file", takes_value=True)
RESOURCE_VERSION = unsupported("resource-version", "leave it out", takes_value=True)
FILES = (
    many("filename", "f"),
    switch("recursive", "R"),
    unsupported(
        "kustomize",
        "save the output of `kubectl kustomize` and name it with -f",
        "k",
        takes_value=True,
    ),
)
