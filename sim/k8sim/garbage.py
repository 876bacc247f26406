"""Keeps Python's cycle collector out of the way."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def rare_collections() -> Iterator[None]:
    """A run makes many long-lived objects and few cycles, so collecting often is wasted work."""
    before = gc.get_threshold()
    gc.set_threshold(3_000_000, 5, 5)
    try:
        yield
    finally:
        gc.set_threshold(*before)
