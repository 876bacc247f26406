"""The ResourceQuota admission plugin, and the usage that it checks against."""

from collections import Counter
from collections.abc import Callable

from k8sim.api.admission import Denied
from k8sim.engine import Simulation
from k8sim_events.facts import Event
from k8sim_events.facts.objects import ObjectCreated, ObjectDeleted, Reconfigured
from k8sim_events.facts.pods import (
    PodCreated,
    PodFinished,
    PodRemoved,
    PodRespecified,
    PodTerminating,
)
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.pod import PodSpec
from k8sim_events.objects.policy import ResourceQuota
from k8sim_events.objects.quantity import millis
from k8sim_events.objects.quota import Charge, object_charge, pod_charge, pod_in_scope, spell
from k8sim_events.state import LivePod, Record
from k8sim_events.state.quota import charge_of, contents, overdue_at, written_off_at

_MUST_BE_SET = ("cpu", "memory", "limits.cpu", "limits.memory", "requests.cpu", "requests.memory")


class _Account:
    """One quota's usage, and what each object adds to it."""

    def __init__(self, quota: ResourceQuota) -> None:
        self.quota = quota
        self.used: Counter[str] = Counter()
        self.charges: dict[str, Charge] = {}

    def book(self, ref: str, charge: Charge) -> None:
        self.used.subtract(self.charges.pop(ref, {}))
        if charge:
            self.charges[ref] = charge
            self.used.update(charge)


class Quotas:
    """Usage follows each event at once, where upstream's controller lags a little."""

    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self.accounts: dict[str, dict[str, _Account]] = {}
        """By namespace and name."""
        self._overdue: dict[str, list[LivePod]] = {}
        """By namespace, the stuck pods that its next recount will leave out."""
        sim.on((ObjectCreated, Reconfigured, ObjectDeleted), self._reopen, kind="ResourceQuota")

    def check_pod(self, namespace: str, spec: PodSpec) -> None:
        for account in self.accounts.get(namespace, {}).values():
            if pod_in_scope(account.quota, spec) and (unset := _unset(account.quota, spec)):
                raise Denied(f"failed quota: {account.quota.name}: must specify {unset}")
        self._check(namespace, "", lambda quota: pod_charge(quota, spec))

    def check_object(self, obj: Manifest) -> None:
        """For a new object, or for what an update adds."""
        self._check(obj.namespace, obj.ref, lambda quota: object_charge(quota, obj))

    def _check(self, namespace: str, ref: str, charge: Callable[[ResourceQuota], Charge]) -> None:
        for account in self.accounts.get(namespace, {}).values():
            hard, used = account.quota.spec.hard, account.used
            more = Counter(charge(account.quota)) - Counter(account.charges.get(ref))
            if over := sorted(n for n in more if used[n] + more[n] > millis(hard[n])):
                raise Denied(
                    f"exceeded quota: {account.quota.name}, "
                    f"requested: {','.join(f'{n}={spell(more[n])}' for n in over)}, "
                    f"used: {','.join(f'{n}={spell(used[n])}' for n in over)}, "
                    f"limited: {','.join(f'{n}={hard[n]}' for n in over)}"
                )

    def _reopen(self, event: Event, quota: ResourceQuota) -> None:
        if not self.accounts:  # a cluster without quotas pays nothing for them
            pod_events = (PodCreated, PodRespecified, PodFinished, PodTerminating, PodRemoved)
            self._sim.on((*pod_events, ObjectCreated, Reconfigured, ObjectDeleted), self._follow)
        accounts = self.accounts.setdefault(quota.namespace, {})
        if isinstance(event, ObjectDeleted):
            del accounts[quota.name]
            return
        account = accounts[quota.name] = _Account(quota)
        for record in contents(self._sim.state, quota.namespace):
            account.book(record.ref, charge_of(quota, record, self._sim.now))
            self._watch_if_stuck(record)
        self._recount(quota.namespace)

    def _follow(self, event: Event, record: Record) -> None:
        if record.namespace in self.accounts:
            self._rebook(record.ref, record.namespace)
            if isinstance(event, PodTerminating):
                self._watch_if_stuck(record)
            elif isinstance(event, PodFinished | PodRemoved):
                self._recount(record.namespace)

    def _watch_if_stuck(self, record: Record) -> None:
        if isinstance(record, LivePod) and (time := overdue_at(record)) is not None:
            if time <= self._sim.now:
                self._note_if_stuck(record)
            else:
                self._sim.at(time, self._note_if_stuck, record)

    def _note_if_stuck(self, pod: LivePod) -> None:
        if not pod.removed:
            self._overdue.setdefault(pod.namespace, []).append(pod)
            self._sim.at(written_off_at(pod) or 0, self._recount, pod.namespace)

    def _recount(self, namespace: str) -> None:
        """Upstream's controller does so when a pod ends or a quota changes, and at each resync."""
        for pod in self._overdue.pop(namespace, ()):
            for account in () if pod.removed else self.accounts[namespace].values():
                account.book(pod.ref, pod_charge(account.quota, pod.spec, ended=True))

    def _rebook(self, ref: str, namespace: str) -> None:
        record = self._sim.state.find(ref)
        for account in self.accounts[namespace].values():
            account.book(ref, charge_of(account.quota, record, self._sim.now) if record else {})


def _unset(quota: ResourceQuota, spec: PodSpec) -> str:
    """The requests and limits that the quota obliges each container to set, and who did not."""
    if spec.resources and (spec.resources.requests or spec.resources.limits):
        return ""
    missing = []
    for name in sorted(quota.spec.hard.keys() & _MUST_BE_SET):
        side, _, resource = name.rpartition(".")
        lacking = sorted(
            container.name
            for container in (*spec.containers, *spec.init_containers)
            if resource not in getattr(container.resources, side or "requests")
        )
        if lacking:
            missing.append(f"{name} for: {','.join(lacking)}")
    return "; ".join(missing)
