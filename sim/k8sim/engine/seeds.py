"""Which seeds a user may give."""

from k8sim_events.arguments import whole_number


def checked_seed(seed: int, trials: int = 1) -> int:
    """Each of `trials` seeds from this one on must fit the store's 64-bit column."""
    return whole_number("the seed", seed, 0, 2**63 - trials)
