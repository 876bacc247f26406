"""A `web` Deployment whose pods each take ten requests a second at its autoscaler's target."""

from k8sim_events.facts.autoscaling import AutoscalerRescaled
from tests.support import deployment, events, node, obj

NODE = node("n1", cpu=64)


def web(replicas=2, limits=None, **options):
    made = deployment("web", replicas, cpu="200m", **options)
    if limits:
        made["spec"]["template"]["spec"]["containers"][0]["resources"]["limits"] = limits
    return made


def utilization(percent, resource="cpu"):
    target = {"type": "Utilization", "averageUtilization": percent}
    return {"type": "Resource", "resource": {"name": resource, "target": target}}


def autoscaler(name="web", target="web", kind="Deployment", **spec):
    reference = {"apiVersion": "apps/v1", "kind": kind, "name": target}
    usual = {"scaleTargetRef": reference, "maxReplicas": 30, "metrics": [utilization(50)]}
    return obj("HorizontalPodAutoscaler", name, "autoscaling/v2", spec=usual | spec)


def load(*steps, **options):
    """Each step is `(at, rate)`."""
    curve = {"rate": [{"at": at, "rate": rate} for at, rate in steps]} if steps else {}
    return [{"workload": "deployment/web", "cost": {"cpu": "10m"}, **curve, **options}]


def rescales(run):
    return [(event.time / 1e6, event.replicas) for event in events(run, AutoscalerRescaled)]


def root_of(run, event):
    while event.cause:
        event = run.log.event(event.cause)
    return event
