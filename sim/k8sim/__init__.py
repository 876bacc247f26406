"""An event-sourced discrete-event simulator of Kubernetes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from k8sim_events import __version__ as __version__
from k8sim_events.errors import InputError as InputError

if TYPE_CHECKING:
    from k8sim.audits import Audit as Audit
    from k8sim.audits import Capacity as Capacity
    from k8sim.audits import audit as audit
    from k8sim.audits import capacity as capacity
    from k8sim.engine.distributions import Distribution as Distribution
    from k8sim.faults.model import Fail as Fail
    from k8sim.faults.model import Fault as Fault
    from k8sim.kubelet import Behaviour as Behaviour
    from k8sim.load import Load as Load
    from k8sim.load import RateStep as RateStep
    from k8sim.load import Wave as Wave
    from k8sim.objectives import Objective as Objective
    from k8sim.objectives import Verdict as Verdict
    from k8sim.pools.model import NodePool as NodePool
    from k8sim.replaying import replay as replay
    from k8sim.runs import Run as Run
    from k8sim.runs import open as open
    from k8sim.runs import run as run
    from k8sim.scenario.model import EachNode as EachNode
    from k8sim.scenario.model import Scenario as Scenario
    from k8sim.scenario.model import Step as Step
    from k8sim.studies.api import open_study as open_study
    from k8sim.studies.api import study as study
    from k8sim.studies.result import Study as Study
    from k8sim.traces import Synthetic as Synthetic
    from k8sim.traces import Trace as Trace
    from k8sim_events.analysis import Runs as Runs
    from k8sim_events.analysis import compare as compare

# Imported on first use, so that `k8sim --help` and `k8sim get` do not load the simulator.
_EXPORTS = {
    "k8sim.engine.distributions": ["Distribution"],
    "k8sim.kubelet": ["Behaviour"],
    "k8sim.runs": ["Run", "open", "run"],
    "k8sim.faults.model": ["Fail", "Fault"],
    "k8sim.scenario.model": ["EachNode", "Scenario", "Step"],
    "k8sim.pools.model": ["NodePool"],
    "k8sim_events.analysis": ["Runs", "compare"],
    "k8sim.objectives": ["Objective", "Verdict"],
    "k8sim.audits": ["Audit", "Capacity", "audit", "capacity"],
    "k8sim.studies.api": ["study", "open_study"],
    "k8sim.studies.result": ["Study"],
    "k8sim.replaying": ["replay"],
    "k8sim.traces": ["Synthetic", "Trace"],
    "k8sim.load": ["Load", "RateStep", "Wave"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'k8sim' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted([*_HOMES, "InputError", "__version__"])
