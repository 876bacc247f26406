"""A quota's usage, which follows from the objects in its namespace."""

from collections import Counter
from collections.abc import Iterator

from k8sim_events.durations import MINUTE, SECOND
from k8sim_events.objects.kinds import KINDS
from k8sim_events.objects.policy import QuotaStatus, ResourceQuota
from k8sim_events.objects.quota import Charge, object_charge, pod_charge, spell
from k8sim_events.state.cluster import Record, State
from k8sim_events.state.pod import LivePod

_RESYNC = 5 * MINUTE


def overdue_at(pod: LivePod) -> int | None:
    """From when a recount leaves out a pod stuck terminating: a grace period past its deadline."""
    if pod.terminating_since is None:
        return None
    return pod.terminating_since + 2 * pod.grace_seconds * SECOND


def written_off_at(pod: LivePod) -> int | None:
    """The quota controller's first periodic recount at which the pod is overdue."""
    time = overdue_at(pod)
    return None if time is None else time + -time % _RESYNC


def charge_of(quota: ResourceQuota, record: Record, now: int) -> Charge:
    if not isinstance(record, LivePod):
        return object_charge(quota, record)
    limit = written_off_at(record)
    ended = record.finished or (limit is not None and now >= limit)
    return pod_charge(quota, record.spec, ended=ended)


def contents(state: State, namespace: str) -> Iterator[Record]:
    """Everything in a namespace, pods first."""
    yield from state.pods_in(namespace).values()
    for kind in KINDS.values():
        yield from state.in_namespace(kind, namespace).values()


def quota_status(state: State, quota: ResourceQuota) -> QuotaStatus:
    used: Counter[str] = Counter()
    for record in contents(state, quota.namespace):
        used.update(charge_of(quota, record, state.now))
    return QuotaStatus(quota.spec.hard, {name: spell(used[name]) for name in quota.spec.hard})
