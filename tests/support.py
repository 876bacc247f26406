"""Builders for small clusters, as plain manifests, and a way to play them."""

import k8sim
from k8sim_events.durations import parse_duration
from k8sim_events.facts.run import NoticeRaised
from k8sim_events.objects.node import HOSTNAME, ZONE


def obj(kind, name, api="v1", namespace=None, labels=None, annotations=None, **body):
    meta = {"name": name, "namespace": namespace, "labels": labels, "annotations": annotations}
    metadata = {key: value for key, value in meta.items() if value}
    return {"apiVersion": api, "kind": kind, "metadata": metadata, **body}


def node(name, cpu=4, memory="16Gi", zone=None, labels=None, room=None, **spec):
    size = {"cpu": str(cpu), "memory": memory, "pods": "110", **(room or {})}
    labels = {HOSTNAME: name, **({ZONE: zone} if zone else {}), **(labels or {})}
    status = {"capacity": size, "allocatable": size}
    return obj("Node", name, labels=labels, spec=spec, status=status)


def template(app, cpu="100m", memory="64Mi", startup="1s", shutdown="1s", sim=None, **spec):
    """`sim` holds further `sim/` annotations without the prefix; `spec` is in camel case."""
    script = {"startup": startup, "shutdown": shutdown, **(sim or {})}
    annotations = {f"sim/{key}": value for key, value in script.items() if value is not None}
    requests = {"cpu": cpu, "memory": memory}
    container = {"name": "main", "image": f"{app}:v1", "resources": {"requests": requests}}
    return {
        "metadata": {"labels": {"app": app}, "annotations": annotations},
        "spec": {"containers": [container], **spec},
    }


def pod(name, app=None, namespace=None, **options):
    made = template(app or name, **options)
    return obj("Pod", name, namespace=namespace, **made["metadata"], spec=made["spec"])


def workload(kind, name, replicas=None, spec=None, namespace=None, **options):
    """`spec` adds to the workload's spec, and `options` go to `template`."""
    body = {"selector": {"matchLabels": {"app": name}}, "template": template(name, **options)}
    if replicas is not None:
        body["replicas"] = replicas
    return obj(kind, name, "apps/v1", namespace, spec=body | (spec or {}))


def deployment(name, replicas=1, **options):
    return workload("Deployment", name, replicas, **options)


def budget(app, **spec):
    selector = {"matchLabels": {"app": app}}
    return obj("PodDisruptionBudget", app, "policy/v1", spec={"selector": selector, **spec})


def play(cluster, *steps, until="10m", seed=1, store=None, **scenario):
    """Run in memory. A step is a dict, or `(at, kubectl text)`, or `(at, [manifests to apply])`."""
    files, timeline = dict(scenario.pop("files", {})), []
    for step in steps:
        if isinstance(step, tuple):
            at, action = step
            if not isinstance(action, str):
                files[f"step-{len(timeline)}.json"] = action
                action = f"apply -f step-{len(timeline)}.json"
            step = {"at": at, "kubectl": action}
        timeline.append(step)
    stated = {"until": until, "cluster": cluster, "timeline": timeline, "files": files}
    return k8sim.run(stated | scenario, seed=seed, store=store)


def events(run, kind, subject=""):
    """The run's events of a type, or of its subtypes, whose subject holds `subject`."""
    return [e for e in run.log.events() if isinstance(e, kind) and subject in e.subject]


def seconds(run, kind, subject=""):
    return [event.time / 1e6 for event in events(run, kind, subject)]


def notices(run):
    return "\n".join(event.message for event in events(run, NoticeRaised))


def state(run, at=None):
    return run.log.state_at(None if at is None else parse_duration(at))


def pods(run, at=None):
    return list(state(run, at).pods.values())


def slots(value):
    """Each dict or list within `value`, with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])
