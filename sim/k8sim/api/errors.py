"""How the API server says no."""

from typing import Literal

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
