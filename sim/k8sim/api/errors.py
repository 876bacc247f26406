"""How the API server says no."""

from collections.abc import Iterable
from typing import Literal

from k8sim_events.objects.groups import in_group, resource_of

Reason = Literal[
    "AlreadyExists", "Forbidden", "InternalError", "Invalid", "NotFound", "TooManyRequests"
]


class Refused(Exception):
    """A request that the real API server would refuse, in its words."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message


def forbidden(kind: str, name: str, why: str) -> Refused:
    return Refused("Forbidden", f'{resource_of(kind)} "{name}" is forbidden: {why}')


def not_found(kind: str, name: str) -> Refused:
    return Refused("NotFound", f'{resource_of(kind)} "{name}" not found')


def already_exists(kind: str, name: str) -> Refused:
    return Refused("AlreadyExists", f'{resource_of(kind)} "{name}" already exists')


def invalid(kind: str, name: str, problems: Iterable[str]) -> Refused:
    subject = in_group(kind, kind)
    return Refused("Invalid", f'{subject} "{name}" is invalid: {aggregate(problems)}')


def aggregate(messages: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(messages))
    return distinct[0] if len(distinct) == 1 else f"[{', '.join(distinct)}]"
