"""What is compared at a checkpoint: counts that no random tie-break or generated name changes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any

Json = dict[str, Any]

# Which of these a rollout shows depends on how the controller's syncs interleave.
UNDER_WAY = {"NewReplicaSetCreated", "FoundNewReplicaSet", "ReplicaSetUpdated", "DeploymentResumed"}


def condition(obj: Json, kind: str) -> Json:
    found = (c for c in obj.get("status", {}).get("conditions", []) if c["type"] == kind)
    return next(found, {})


def pod_state(pod: Json) -> str:
    phase = pod.get("status", {}).get("phase")
    if phase in ("Succeeded", "Failed"):
        return str(phase).lower()
    if pod["metadata"].get("deletionTimestamp"):
        return "terminating"
    if not pod["spec"].get("nodeName"):
        return "unscheduled"
    return "ready" if condition(pod, "Ready").get("status") == "True" else "unready"


def autoscaler_state(status: Json) -> list[str]:
    """Its sizes, the reason of each condition, and what it read of each metric."""
    sizes = f"{status.get('currentReplicas', 0)}->{status.get('desiredReplicas', 0)}"
    reasons = sorted(f"{c['type']}={c['reason']}" for c in status.get("conditions") or [])
    readings = [
        f"{name}={value}"
        for metric in status.get("currentMetrics") or []
        for source in metric.values()
        if isinstance(source, dict)
        for name, value in sorted(source["current"].items())
    ]
    return [sizes, *reasons, *readings]


def observe(objects: Iterable[Json], group_by: str | None) -> dict[str, int]:
    """Count pods and nodes by state, and by the value of the node label `group_by`."""
    items = list(objects)
    place = {
        o["metadata"]["name"]: o["metadata"].get("labels", {}).get(group_by, "")
        for o in items
        if o["kind"] == "Node"
    }
    counts: Counter[str] = Counter()
    for obj in items:
        meta, spec, status = obj["metadata"], obj.get("spec", {}), obj.get("status", {})
        labels = meta.get("labels", {})
        words: list[str] = []
        if obj["kind"] == "Pod":
            words = [
                "pod",
                labels.get("statefulset.kubernetes.io/pod-name", labels.get("app", "")),
                spec["containers"][0]["image"],
                pod_state(obj),
                place.get(spec.get("nodeName"), ""),
            ]
        elif obj["kind"] == "Node":
            words = [
                "node",
                place[meta["name"]],
                f"Ready={condition(obj, 'Ready').get('status')}",
                *sorted(f"{t['key']}:{t['effect']}" for t in spec.get("taints") or []),
            ]
        elif obj["kind"] == "Deployment":
            reason = condition(obj, "Progressing").get("reason", "")
            words = [
                "deployment",
                meta["name"],
                f"Available={condition(obj, 'Available').get('status')}",
                "UnderWay" if reason in UNDER_WAY else reason,
            ]
        elif obj["kind"] == "PodDisruptionBudget":
            words = ["pdb", meta["name"], f"disruptionsAllowed={status.get('disruptionsAllowed')}"]
        elif obj["kind"] == "HorizontalPodAutoscaler":
            words = ["hpa", meta["name"], *autoscaler_state(status)]
        counts[" ".join(filter(None, words))] += 1
    return dict(sorted(counts.items()))
