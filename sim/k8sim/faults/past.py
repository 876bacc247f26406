"""What a random fault did before 0s, had it always been at work.

The draws go outwards from 0s. So a longer warm-up sees more of the same past, and variants whose
warm-ups differ still meet the same failures.
"""

from random import Random
from typing import NamedTuple

from k8sim.engine.distributions import Distribution
from k8sim.faults.model import Fault, Times
from k8sim.faults.reclaim import notice_of
from k8sim.faults.times import draw_time, is_memoryless, place_in

_UP, _NOTICE, _DOWN = range(3)


class Past(NamedTuple):
    strikes: list[tuple[int, int]]
    """When each began and ended, in order. The last may end after 0s."""
    up_for: int | None
    """How long until the next strike, or None if a fresh draw from `mtbf` tells that."""


def has_long_run(fault: Fault) -> bool:
    """Nodes that are reclaimed and never replaced only grow fewer."""
    return fault.mttr is not None or fault.fail.kind != "reclaim"


def draw_past(fault: Fault, since: int, chance: Random) -> Past:
    """The strikes at one unit that began by 0s and ended after `since`."""
    assert fault.mtbf is not None  # checked on load
    notice = notice_of(fault.fail)
    down: Times = fault.mttr or "0s"
    phase, behind, ahead = place_in(
        (fault.mtbf, Distribution(f"{notice}us", "fixed"), down), chance
    )
    strikes, end = [], -behind
    if phase != _UP:
        began = -behind - notice * (phase == _DOWN)
        strikes.append((began, ahead + (draw_time(down, chance) if phase == _NOTICE else 0)))
        end = began - draw_time(fault.mtbf, chance)
    while end > since:
        began = end - draw_time(down, chance) - notice
        strikes.append((began, end))
        end = began - draw_time(fault.mtbf, chance)
    return Past(strikes[::-1], None if phase != _UP or is_memoryless(fault.mtbf) else ahead)
