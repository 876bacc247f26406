"""Pools of four-core nodes that take a minute to boot."""

from k8sim_events.facts.node_autoscaler import NodeRetired, ScaleUpRequested
from tests.support import events, play, state

PREFIX = "cluster-autoscaler.kubernetes.io/"


def pool(name="general", count=1, most=10, cpu=4, memory="16Gi", **options):
    size = {"cpu": cpu, "memory": memory, **options.pop("room", {})}
    stated = {"pool": name, "count": count, "size": size}
    if most is not None:
        stated |= {"max": most, "boot": "1m"}
    return stated | hyphenated(options)


def hyphenated(options):
    return {key.replace("_", "-"): value for key, value in options.items()}


def scaled(cluster, *steps, until="30m", files=(), **flags):
    """Keyword arguments are the autoscaler's flags."""
    return play(cluster, *steps, until=until, files=files, **{"node-autoscaler": hyphenated(flags)})


def scale(at, replicas, name="web"):
    return at, f"scale deployment/{name} --replicas={replicas}"


def growth(run):
    """Each scale-up's group and number of nodes."""
    return [
        (event.subject.removeprefix("NodeGroup/"), event.size - event.before)
        for event in events(run, ScaleUpRequested)
    ]


def removals(run):
    """The minute of each, and the node."""
    return [(event.time // 60_000_000, event.node) for event in events(run, NodeRetired)]


def node_names(run, at=None):
    return sorted(state(run, at).nodes)


def serving(run, at=None, app="web"):
    return sum(pod.serving and pod.labels["app"] == app for pod in state(run, at).pods.values())


def holdups(run, action):
    return [each.reason for each in run.summary().holdups if each.action == action]


def annotated(made, **annotations):
    """A workload whose pods have these annotations of the autoscaler's."""
    meta = made["spec"]["template"]["metadata"] if "template" in made["spec"] else made["metadata"]
    given = {PREFIX + key: value for key, value in hyphenated(annotations).items()}
    meta["annotations"] = meta.get("annotations", {}) | given
    return made
