"""The rate limit between a component and the API server."""

from k8sim.engine.simulation import Process, Simulation
from k8sim_events.durations import SECOND


class Client:
    """A token bucket, kept as the time at which it would be full again."""

    def __init__(self, sim: Simulation, qps: float | None = None, burst: int | None = None) -> None:
        """By default, the limit that each controller has."""
        self._sim = sim
        self._interval = round(SECOND / (qps or sim.settings.kube_api_qps))
        self._burst = self._interval * (sim.settings.kube_api_burst if burst is None else burst)
        self._full_at = sim.now

    def reserve(self, requests: int = 1) -> int:
        """Take tokens, and return how long the last of these requests must wait."""
        sim = self._sim
        if not sim.paced or sim.settling:
            return 0
        self._full_at = max(self._full_at, sim.now) + requests * self._interval
        return max(0, self._full_at - self._burst - sim.now)

    def request(self, requests: int = 1) -> Process:
        """Wait for tokens. The state may have changed by the time this returns."""
        if delay := self.reserve(requests):
            yield self._sim.env.timeout(delay)
