"""`k8sim init`."""

from importlib.resources import files
from pathlib import Path

from k8sim_events.errors import InputError


def init() -> None:
    """Write a starter scenario.yaml and its manifests here."""
    starter = sorted((files("k8sim") / "starter").iterdir(), key=lambda file: file.name)
    if taken := [file.name for file in starter if Path(file.name).exists()]:
        raise InputError(f"{' and '.join(taken)} would be overwritten; use an empty folder")
    for file in starter:
        Path(file.name).write_bytes(file.read_bytes())
    print(f"Wrote {' and '.join(file.name for file in starter)}. Next: k8sim run scenario.yaml")
