"""Settles a cluster once, and plays every trial on a copy of it.

Forking is unsafe beside threads, such as those of polars or a notebook. So the copies are made by a
fresh interpreter, which runs this module.
"""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from typing import TypeAlias, TypeVar

from msgspec.structs import replace

from k8sim.audits import plan
from k8sim.audits.bench import Bench
from k8sim.audits.model import Options, Survey, Target, Trial
from k8sim.audits.wording import named
from k8sim.garbage import rare_collections
from k8sim.parallel import Copies, Workers
from k8sim.scenario.inputs import Inputs
from k8sim.scheduler.travel import pack, unpack
from k8sim_events.errors import InputError
from k8sim_events.facts.pods import PodBound
from k8sim_events.facts.run import ClusterLoaded
from k8sim_events.objects.meta import split_ref
from k8sim_events.objects.selectors import LabelSelector
from k8sim_events.wording import counted, some

_OUTAGES = ("down", "stays-down")
T = TypeVar("T")
R = TypeVar("R")
Progress: TypeAlias = Callable[[int, int], object]
"""Is told how many trials are done, of how many."""


def survey(inputs: Inputs, options: Options, progress: Progress) -> Survey:
    if not hasattr(os, "fork"):
        return survey_here(inputs, options, progress, forking=False)
    # The same modules as here, wherever they were found, and no threads for NumPy.
    environment = {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | environment,
    ) as worker:
        assert worker.stdin and worker.stdout
        with suppress(BrokenPipeError, EOFError):
            with worker.stdin:
                pickle.dump((inputs.encode(), pack(inputs.scheduler), options), worker.stdin)
            while isinstance(message := pickle.load(worker.stdout), tuple):
                progress(*message)
            if isinstance(message, InputError):
                raise message
            assert isinstance(message, Survey)
            return message
    raise RuntimeError(f"the audit's simulator ended with status {worker.returncode}")


def serve() -> None:
    """The other end of `survey`."""
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)  # end quietly with the caller
    channel, sys.stdout = sys.stdout.buffer, sys.stderr  # a plugin may print

    def send(message: object) -> None:
        channel.write(pickle.dumps(message))
        channel.flush()

    with rare_collections():
        encoded, plugins, options = pickle.load(sys.stdin.buffer)
        try:
            unpack(plugins)
            send(survey_here(Inputs.decode(encoded), options, lambda *n: send(n), forking=True))
        except InputError as error:
            send(error)
    os._exit(0)  # freeing a large cluster object by object takes a second


def survey_here(inputs: Inputs, options: Options, progress: Progress, *, forking: bool) -> Survey:
    """Without `forking`, each trial settles the cluster again: the same results, slowly."""
    bench = Bench(inputs, options)
    state = bench.sim.state
    loaded = next(event.summary for event in bench.events if isinstance(event, ClusterLoaded))
    if not state.nodes:
        raise InputError(
            f"there are no nodes to lose or drain: the files hold {loaded}. Add the output of "
            "`kubectl get nodes -o yaml` with -f, or give a scenario whose `cluster` has a node "
            "pool, such as `k8sim init` writes"
        )
    exposed = plan.exposures(bench.serving)
    targets = list(plan.targets(state, exposed, options.pairs))
    progress(0, len(targets))

    def each(play: Callable[[Bench, T], R], items: Sequence[T]) -> Iterator[R]:
        if forking:
            return Copies(options.workers).results(lambda item: play(bench, item), items)
        return Workers().results(lambda item: play(Bench(inputs, options), item), items)

    # What is made on first use would otherwise be made in every copy.
    import_module("k8sim.kubectl.drain")
    state.select_pods(LabelSelector({"": ""}))

    ends = sorted({plan.until(target, options.watch_us) for target in targets})
    calm = dict(each(lambda copy, end: (end, copy.leave_alone(end)), ends))
    anyway, notices = calm[ends[0]]

    def strike(copy: Bench, target: Target) -> Trial:
        return copy.strike(target, calm[plan.until(target, options.watch_us)][0])

    done: dict[Target, Trial] = {}
    for trial in each(strike, targets):
        done[trial.target] = trial
        progress(len(done), len(targets))
    trials = [done[target] for target in targets]
    first = {text: trial for trial in reversed(trials) for text in trial.notices}
    notices += [f"{t.target.label}: {text}" for text, t in first.items() if text not in notices]
    notices += _limits(bench, trials)
    trials = [replace(trial, notices=[]) for trial in trials]
    return Survey(loaded, [*dict.fromkeys(notices)], bench.without_echoes(anyway), exposed, trials)


def _limits(bench: Bench, trials: list[Trial]) -> Iterator[str]:
    """What the audit itself assumed, or passed over."""
    state = bench.sim.state
    if placed := sum(isinstance(e, PodBound) and e.since is None for e in bench.events):
        yield (
            f"the simulator placed {counted(placed, 'pod')}, so which node holds what depends on "
            "the seed; a dump has the real placement"
        )
    if not any(pod.active for pod in state.pods.values()):
        yield "the cluster runs no pods, so there is nothing to break"
    zoned = sum(map(len, plan.zones(state).values()))
    if not zoned:
        yield "no node has a zone label, so no zone was tried"
    elif zoned < len(state.nodes):
        yield f"{len(state.nodes) - zoned:,} of the nodes have no zone label, and are in no zone"
    for effect in (each for trial in trials for each in trial.effects):
        if effect.harm == "node-bound":
            kind = split_ref(effect.subject)[0]
            yield f"{kind} pods belong to one node each; that they stop with it is no finding"
    down = (e.subject for trial in trials for e in trial.effects if e.harm in _OUTAGES)
    if shared := sorted({named(ref) for ref in down if split_ref(ref)[1] == "kube-system"}):
        yield f"whatever depends on {some(shared)} is taken to carry on without it"
