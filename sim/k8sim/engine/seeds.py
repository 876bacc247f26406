"""Which seeds a user may give."""

from k8sim_events.errors import InputError


def check_seed(seed: int, trials: int = 1) -> None:
    """Each of `trials` seeds from this one on must fit the store's 64-bit column."""
    if not 0 <= seed <= 2**63 - trials:
        raise InputError(f"the seed is {seed}; give a whole number from 0 to 2^63 - {trials}")
