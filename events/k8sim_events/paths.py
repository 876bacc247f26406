"""Paths as users write them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from k8sim_events.errors import InputError


def user_path(given: str | os.PathLike[str]) -> Path:
    """With `~` expanded. A name such as `~draft.yaml` stays, where pathlib would raise."""
    return Path(os.path.expanduser(given))  # noqa: PTH111


@contextmanager
def writing(path: str | os.PathLike[str]) -> Iterator[None]:
    """A failure to write `path` in the block is one that the user can mend."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror or error}") from None
