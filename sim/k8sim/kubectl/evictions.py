"""Getting one node's pods off it, as drain's evictPods and deletePods do.

kubectl polls for each pod to go. Here it sleeps until the pod has, and looks at the next poll.
"""

from k8sim.api import Refused
from k8sim.engine import Client, Process, Simulation
from k8sim.kubectl.command_line import CommandLine
from k8sim.kubectl.eviction_retries import EvictionRetries, Outcome
from k8sim.kubectl.session import Session
from k8sim_events.durations import HOUR, MINUTE, SECOND, format_duration
from k8sim_events.state import LivePod

_RETRY = 5 * SECOND
_POLL = SECOND
_QPS = 5
_EXPIRED = "context deadline exceeded"


def rate_limit(sim: Simulation) -> Client:
    """client-go's default, which kubectl has for each API group."""
    return Client(sim, qps=_QPS, burst=10)


def given_up_at(pod: LivePod, skip_after_seconds: int) -> int | None:
    """When `--skip-wait-for-delete-timeout` stops waiting for `pod`."""
    if skip_after_seconds <= 0 or pod.terminating_since is None:
        return None
    return pod.terminating_since + (pod.grace_seconds + skip_after_seconds + 1) * SECOND


class Evictions:
    def __init__(
        self, session: Session, line: CommandLine, cause: int, core: Client, policy: Client
    ) -> None:
        self.errors: list[str] = []
        self._session = session
        self._cause = cause
        self._core = core
        self._retries = EvictionRetries(session.sim, session.api, session.watch, _RETRY, policy)
        self._by_deletion: bool = line["disable-eviction"]
        self._grace: int | None = line["grace-period"] if line["grace-period"] >= 0 else None
        self._skip_after: int = line["skip-wait-for-delete-timeout"]
        self._timeout: int = line["timeout"]
        self._deadline: int | None = None
        self._polling = 0

    def remove(self, pods: list[LivePod]) -> Process:
        sim = self._session.sim
        if self._by_deletion:
            for pod in pods:
                yield from self._core.request()
                if current := sim.state.pods.get(pod.ref):
                    self._session.api.delete(current, self._cause, "kubectl", self._grace)
        self._deadline = sim.now + self._timeout if self._timeout else None
        each = self._await_deleted if self._by_deletion else self._evict
        if pods:
            yield sim.env.all_of([sim.process(each(pod)) for pod in pods])

    def _await_deleted(self, pod: LivePod) -> Process:
        return self._await(pod, _EXPIRED)

    def _evict(self, pod: LivePod) -> Process:
        failure = f'error when evicting pods/"{pod.name}" -n "{pod.namespace}": '
        try:
            outcome = yield from self._retries.evict(pod, self._cause, self._grace, self._deadline)
        except Refused as refusal:
            self.errors.append(failure + refusal.message)
            return
        if outcome is Outcome.EVICTED:
            late = f'error when waiting for pod "{pod.name}" in namespace "{pod.namespace}"'
            yield from self._await(pod, f"{late} to terminate: {_EXPIRED}")
        elif outcome is Outcome.TIMED_OUT:
            self.errors.append(f"{failure}global timeout reached: {_go_duration(self._timeout)}")

    def _await(self, pod: LivePod, failure: str) -> Process:
        watch, first_poll = self._session.watch, self._session.sim.now
        self._polling += 1
        while not pod.removed:
            give_up = given_up_at(pod, self._skip_after)
            if watch.passed(give_up):
                break
            if watch.passed(self._deadline):
                self.errors.append(failure)
                return
            yield from watch.change([pod.ref], self._deadline, give_up)
        yield from self._next_look(first_poll)
        self._polling -= 1

    def _next_look(self, first_poll: int) -> Process:
        """With more pods than the rate limit can poll each second, the polls take turns.

        Where a pod stands in that round is drawn, since the polls before it were never made.
        """
        sim = self._session.sim
        one_round = self._polling * SECOND // _QPS
        if sim.paced and one_round > _POLL:
            yield sim.env.timeout(sim.stream("kubectl-polls").randrange(one_round))
        else:
            yield self._session.watch.next_poll(first_poll, _POLL)
        yield from self._core.request()


def _go_duration(time: int) -> str:
    """As Go prints it, with every unit below the largest: `5m0s`, `24h0m0s`."""
    if abs(time) < SECOND:
        return f"{time / 1000:g}ms"
    hours, minutes = time // HOUR, time % HOUR // MINUTE
    large = f"{hours}h{minutes}m" if hours else f"{minutes}m" if minutes else ""
    return large + format_duration(time % MINUTE)
