"""What happens on a node: admission, images, containers, usage and eviction."""

from k8sim.kubelet.annotations import check_annotations
from k8sim.kubelet.behaviour import Behaviour
from k8sim.kubelet.kubelet import Kubelet

__all__ = ["Behaviour", "Kubelet", "check_annotations"]
