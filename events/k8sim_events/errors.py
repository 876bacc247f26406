"""The error that a user can mend."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """Bad input. The message names the file, the place in it and the fix."""


class RunStopped(InputError):
    """It ends the whole run, and not just the step during which it was raised."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place` before the message of any InputError from the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
