"""Policies of one profile, and clusters in which pods are out of place."""

from collections import Counter

from k8sim_events.facts.pods import PodEvicted
from tests.support import events, node, play, pods

BALANCING = ("RemoveDuplicates", "Utilization", "TopologySpread")
CLOSED = [{"key": "closed", "effect": "NoSchedule"}]
TAINTS = "RemovePodsViolatingNodeTaints"


def policy(plugin, args=None, evictor=None, **top):
    point = "balance" if any(word in plugin for word in BALANCING) else "deschedule"
    configs = [
        {"name": plugin, "args": args or {}},
        {"name": "DefaultEvictor", "args": evictor or {}},
    ]
    profile = {"name": "main", "pluginConfig": configs, "plugins": {point: {"enabled": [plugin]}}}
    head = {"apiVersion": "descheduler/v1alpha2", "kind": "DeschedulerPolicy"}
    return head | {"profiles": [profile]} | top


def descheduled(cluster, stated, *steps, until="10m", **scenario):
    """With a round in each minute."""
    config = {"policy": stated, "interval": "1m"}
    return play(cluster, *steps, until=until, descheduler=config, **scenario)


def late(name, **options):
    """A node that takes no pod until the step `OPEN`."""
    return node(name, taints=CLOSED, labels={"late": "yes", **options.pop("labels", {})}, **options)


OPEN = ("0s", "taint nodes -l late=yes closed-")


def layout(run, at=None):
    return dict(Counter(pod.node for pod in pods(run, at) if pod.active))


def evicted(run):
    """The first word of each evicted pod's name."""
    return [e.subject.split("/")[2].split("-")[0] for e in events(run, PodEvicted)]


def by_round(run):
    return list(Counter(event.time for event in events(run, PodEvicted)).values())
