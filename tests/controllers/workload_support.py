"""What the workload controllers' tests ask of a run."""

import json

from k8sim_events.facts.pods import PodCreated, PodDeleted
from tests.support import events, node, obj, pods, state, template

NODES = [node(f"n{number}") for number in (1, 2, 3)]


def patch(target, **spec):
    return f"patch {target} --type=merge -p '{json.dumps({'spec': spec})}'"


def script(target, **annotations):
    """A step that changes how the target's pods behave, and so starts a rollout."""
    changed = {f"sim/{key}": value for key, value in annotations.items()}
    return patch(target, template={"metadata": {"annotations": changed}})


def quota(**hard):
    return obj("ResourceQuota", "cap", spec={"hard": hard})


def job_spec(run_for="10s", exit_code=0, restart="Never", shutdown="0s", **spec):
    sim = {"run-for": run_for, "exit-code": str(exit_code)}
    made = template("work", startup="0s", shutdown=shutdown, sim=sim, restartPolicy=restart)
    return {"template": made, **spec}


def job(name="work", **options):
    return obj("Job", name, "batch/v1", spec=job_spec(**options))


def find(run, kind, name, at=None):
    return state(run, at).objects.get(f"{kind}/default/{name}")


def conditions(run, kind, name, at=None):
    return {c.type: c.reason for c in find(run, kind, name, at).status.conditions}


def images(run, at=None):
    """The tag of each active pod's image, in order of name."""
    active = sorted((pod for pod in pods(run, at) if pod.active), key=lambda pod: pod.name)
    return [pod.spec.containers[0].image.rpartition(":")[2] for pod in active]


def moves(run):
    """Each pod created (+) or deleted (-) once the clock ran, with its whole second."""
    return [
        (event.time // 10**6, "+-"[isinstance(event, PodDeleted)] + event.subject.split("/")[-1])
        for event in events(run, (PodCreated, PodDeleted))
        if event.time
    ]


def chain(run, event):
    """The types of the events that led to `event`, nearest first."""
    by_seq = {other.seq: other for other in run.log.events()}
    names = []
    while event.cause:
        event = by_seq[event.cause]
        names.append(type(event).__name__)
    return names
