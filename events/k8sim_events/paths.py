"""Paths as users write them."""

import os
from pathlib import Path


def user_path(given: str | os.PathLike[str]) -> Path:
    """With `~` expanded. A name such as `~draft.yaml` stays, where pathlib would raise."""
    return Path(os.path.expanduser(given))  # noqa: PTH111
