"""Small clusters to strike, and what a strike came to."""

from k8sim_events.state.pod import MIRROR
from tests.support import deployment, node, play, pod

ROLE = "node-role.kubernetes.io/control-plane"


def control_plane(size, components=("etcd", "kube-apiserver")):
    """The nodes cp1, cp2, ..., with kubeadm's static pods, which take 10 s to start."""
    made = []
    for name in (f"cp{number}" for number in range(1, size + 1)):
        made.append(node(name, labels={ROLE: ""}, taints=[{"key": ROLE, "effect": "NoSchedule"}]))
        for component in components:
            static = pod(
                f"{component}-{name}",
                namespace="kube-system",
                startup="10s",
                nodeName=name,
                tolerations=[{"operator": "Exists", "effect": "NoExecute"}],
            )
            static["metadata"]["labels"] = {"component": component}
            static["metadata"]["annotations"][MIRROR] = "hash"
            made.append(static)
    return made


def web_on_n1(**options):
    """One replica that takes 10 s to start, with a smaller node to spare."""
    return [node("n1", 8), node("n2", 2), deployment("web", cpu="1", startup="10s", **options)]


def strike(cluster, fail, *steps):
    return play(cluster, {"at": "100s", "fail": fail}, *steps, until="1000s", pace="unlimited")


def downtime(run):
    """Each outage's start and length in seconds, and its root cause."""
    rows = run.outages().select("start", "length", "root_cause").rows()
    return [(start.total_seconds(), length.total_seconds(), why) for start, length, why in rows]
