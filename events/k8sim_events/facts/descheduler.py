"""Facts about the descheduler."""

from k8sim_events.facts.base import Event, PodEvent


class PodDescheduled(PodEvent):
    """The descheduler asks for its eviction: PodEvicted or EvictionRefused follows.

    Asking again for the same reason is not logged.
    """

    plugin: str
    reason: str
    workload: str = ""

    def story(self) -> str:
        return f"was picked by the descheduler's {self.plugin}: {self.reason}"


class DeschedulingLooped(Event):
    """The subject is a workload whose replacement pods are evicted in their turn."""

    plugin: str
    generations: int

    def story(self) -> str:
        return f"had a pod replaced {self.generations} times over by {self.plugin}, to no avail"
