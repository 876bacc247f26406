"""Arithmetic that stands in for polling and retrying."""

from dataclasses import dataclass


def on_grid(time: int, phase: int, period: int) -> int:
    """The first moment from `time` on that is a whole number of periods from `phase`."""
    return time + (phase - time) % period


@dataclass(frozen=True)
class BackOff:
    """A wait that doubles with each failure, up to `longest`."""

    first: int
    longest: int

    def after(self, failures: int) -> int:
        """The wait that follows this many failures in a row."""
        return min(self.longest, self.first << min(failures - 1, 32))
