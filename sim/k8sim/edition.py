"""Tells any two states of k8sim's code apart, which its version does only for releases."""

import hashlib
from functools import cache
from pathlib import Path

import k8sim_events


@cache
def edition() -> str:
    """The version and a digest of the source, such as `0.2.0+3f9a61c07b2e`."""
    digest = hashlib.sha256()
    for folder in (Path(k8sim_events.__file__).parent, Path(__file__).parent):
        # As text and in this order, so that a checkout on Windows has the same.
        for path in sorted(folder.rglob("*.py"), key=Path.as_posix):
            digest.update(path.read_text(encoding="utf-8").encode())
    return f"{k8sim_events.__version__}+{digest.hexdigest()[:12]}"
