"""Ask the real kube-scheduler about pods with volumes, on nodes with limits and little storage."""

from __future__ import annotations

from tests.conformance.reference.controlplane import Json
from tests.conformance.reference.random_volumes import Generator
from tests.conformance.reference.record_decisions import PROBES, main, record_with

GIVE_UP_S = 1.5  # no driver runs, and a bind that waits for one takes a second to miss its pod


def record(seed: int) -> Json:
    return record_with(Generator(seed, seed % 2 == 0, PROBES), seed, GIVE_UP_S)


if __name__ == "__main__":
    main(record, __doc__)
