"""What a scenario expects of its run, and whether the run lived up to it."""

from k8sim.objectives.judging import judge, review
from k8sim.objectives.model import Objective, Verdict

__all__ = ["Objective", "Verdict", "judge", "review"]
