"""Facts about what happens inside a pod: images, containers and usage."""

from k8sim_events.facts.base import ObjectEvent, PodEvent
from k8sim_events.objects.node import Node, NodeImage
from k8sim_events.objects.quantity import Amounts, format_amount
from k8sim_events.state import LivePod, State


class ImagePulled(ObjectEvent):
    """The subject is the node."""

    image: str
    size_bytes: int

    def change(self, node: Node, state: State) -> None:
        node.status.images += (NodeImage((self.image,), self.size_bytes),)

    def story(self) -> str:
        return f"pulled {self.image}"


class UsageChanged(PodEvent):
    """Until its first such event, a running pod uses what it requests."""

    usage: Amounts
    throttled_millis: int = 0
    """CPU that it wants beyond its limit."""

    def change(self, pod: LivePod, state: State) -> None:
        pod.usage = self.usage

    def story(self) -> str:
        return "uses " + ", ".join(f"{k}={format_amount(k, v)}" for k, v in self.usage.items())
