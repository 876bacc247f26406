"""The forms of names, label keys and label values. Each function lists the rules broken."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import TypeAlias

Form: TypeAlias = Callable[[str], list[str]]

_LONGEST_MATCHED = 1000
_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_QUALIFIED = "([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]"
_ENDS = "must start and end with an alphanumeric character"
_LOWER = "must consist of lower case alphanumeric characters"
_MIXED = "alphanumeric characters, '-', '_' or '.'"


def _form(pattern: str, longest: int, rule: str, *examples: str) -> Form:
    matches = re.compile(pattern).fullmatch
    shown = " or ".join(f"'{example}', " for example in examples)
    message = f"{rule} (e.g. {shown}regex used for validation is '{pattern}')"
    too_long = f"must be no more than {longest} characters"

    def broken(text: str) -> list[str]:
        if len(text) > _LONGEST_MATCHED:
            return [too_long]
        return [too_long] * (len(text) > longest) + [message] * (not matches(text))

    return broken


subdomain = _form(
    rf"{_LABEL}(\.{_LABEL})*",
    253,
    f"a lowercase RFC 1123 subdomain {_LOWER}, '-' or '.', and {_ENDS}",
    "example.com",
)
service_name = _form(
    "[a-z]([-a-z0-9]*[a-z0-9])?",
    63,
    f"a DNS-1035 label {_LOWER} or '-', start with an alphabetic character, "
    "and end with an alphanumeric character",
    "my-name",
    "abc-123",
)
label_value = lru_cache(maxsize=4096)(
    _form(
        f"({_QUALIFIED})?",
        63,
        f"a valid label must be an empty string or consist of {_MIXED}, and {_ENDS}",
        "MyValue",
        "my_value",
        "12345",
    )
)
percent = _form(
    "[0-9]+%",
    20,
    "a valid percent string must be a numeric string followed by an ending '%'",
    "1%",
    "93%",
)
_dns_label = _form(
    _LABEL, 63, f"a lowercase RFC 1123 label {_LOWER} or '-', and {_ENDS}", "my-name", "123-abc"
)
_name_part = _form(
    _QUALIFIED, 63, f"must consist of {_MIXED}, and {_ENDS}", "MyName", "my.name", "123-abc"
)


def dns_label(text: str) -> list[str]:
    return ["must not contain dots"] if "." in text and not subdomain(text) else _dns_label(text)


def path_segment(text: str) -> list[str]:
    return [f"may not contain '{character}'" for character in "/%" if character in text]


@lru_cache(maxsize=4096)
def qualified_name(text: str) -> list[str]:
    """A name with an optional prefix, such as `example.com/gpu`."""
    *prefixes, name = text.split("/")
    if len(prefixes) > 1:
        return [
            f"a qualified name {_name_part('')[0]} with an optional DNS subdomain prefix "
            "and '/' (e.g. 'example.com/MyName')"
        ]
    broken = [
        f"prefix part {rule}"
        for prefix in prefixes
        for rule in (subdomain(prefix) if prefix else ["must be non-empty"])
    ]
    if not name:
        broken.append("name part must be non-empty")
    return broken + [f"name part {rule}" for rule in _name_part(name)]


def port_name(text: str) -> list[str]:
    rules = {
        "must be no more than 15 characters": len(text) > 15,
        "must contain only alpha-numeric characters (a-z, 0-9), and hyphens (-)": bool(
            re.search("[^-a-z0-9]", text)
        ),
        "must contain at least one letter (a-z)": not re.search("[a-z]", text),
        "must not contain consecutive hyphens": "--" in text,
        "must not begin or end with a hyphen": text != text.strip("-"),
    }
    return [rule for rule, is_broken in rules.items() if is_broken]
