"""Label selectors, as manifests and as kubectl's `-l` write them."""

import re
from collections.abc import Mapping
from typing import Literal

from k8sim_events.errors import InputError
from k8sim_events.objects.meta import Labels, Model, Value

_INTEGER = re.compile(r"[+-]?[0-9]{1,19}")
_WORD = r"[A-Za-z0-9_./-]"
_CLAUSE = re.compile(
    rf"!\s*(?P<absent>{_WORD}+)"
    rf"|(?P<key>{_WORD}+)(?:\s*(?P<sign>==|=|!=|>|<)\s*(?P<value>{_WORD}*)"
    r"|\s+(?P<word>in|notin)\s*\((?P<values>[^()]*)\))?"
)
Operator = Literal["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]
_OPERATORS: dict[str | None, Operator] = {
    "=": "In",
    "==": "In",
    "in": "In",
    "!=": "NotIn",
    "notin": "NotIn",
    ">": "Gt",
    "<": "Lt",
    None: "Exists",
}


class Requirement(Value, frozen=True, order=True):
    key: str
    operator: Operator
    values: tuple[str, ...] = ()

    def accepts(self, value: str | None) -> bool:
        """Whether a label with this value passes. None stands for a missing label."""
        match self.operator:
            case "In":
                return value in self.values
            case "NotIn":
                return value not in self.values
            case "Exists":
                return value is not None
            case "DoesNotExist":
                return value is None
        if value is None or len(self.values) != 1:
            return False
        if not (_INTEGER.fullmatch(value) and _INTEGER.fullmatch(self.values[0])):
            return False
        excess = int(value) - int(self.values[0])
        return excess > 0 if self.operator == "Gt" else excess < 0

    def __str__(self) -> str:
        if self.operator in ("Exists", "DoesNotExist"):
            return self.key if self.operator == "Exists" else f"!{self.key}"
        if self.operator in ("Gt", "Lt"):
            return f"{self.key}{'>' if self.operator == 'Gt' else '<'}{','.join(self.values)}"
        return f"{self.key} {self.operator.lower()} ({','.join(sorted(self.values))})"


class LabelSelector(Model):
    """An empty selector matches everything. Where a field is None, it matches nothing."""

    match_labels: Labels = {}
    match_expressions: tuple[Requirement, ...] = ()

    @property
    def empty(self) -> bool:
        return not self.match_labels and not self.match_expressions

    def matches(self, labels: Mapping[str, str]) -> bool:
        return self.match_labels.items() <= labels.items() and all(
            rule.accepts(labels.get(rule.key)) for rule in self.match_expressions
        )

    def requirements(self) -> tuple[Requirement, ...]:
        """The selector in one sorted, hashable form."""
        equal = (Requirement(key, "In", (value,)) for key, value in self.match_labels.items())
        return tuple(sorted({*equal, *self.match_expressions}))

    def __str__(self) -> str:
        equal = [(key, f"{key}={value}") for key, value in self.match_labels.items()]
        others = [(rule.key, str(rule)) for rule in self.match_expressions]
        return ",".join(text for _, text in sorted(equal + others))


def parse_selector(text: str) -> LabelSelector:
    """Read a selector such as `app=web,tier in (a,b),!canary`."""
    if not text.strip():
        return LabelSelector()
    rules = []
    for clause in re.split(r",(?![^()]*\))", text):
        found = _CLAUSE.fullmatch(clause.strip())
        if not found:
            raise InputError(
                f"{text!r} is not a label selector; write it as app=web,tier in (a,b),!canary"
            )
        if found["absent"]:
            rules.append(Requirement(found["absent"], "DoesNotExist"))
            continue
        listed = found["value"] if found["sign"] else found["values"]
        values = () if listed is None else tuple(value.strip() for value in listed.split(","))
        rules.append(Requirement(found["key"], _OPERATORS[found["sign"] or found["word"]], values))
    return LabelSelector(match_expressions=tuple(rules))
