"""DynamicResources: its part in every FailedScheduling message. Devices are not allocated."""

from k8sim.scheduler.filtering import Diagnosis
from k8sim.scheduler.plugin import Plugin, Remedy
from k8sim.scheduler.pods import PodInfo


class DynamicResources(Plugin):
    def post_filter(self, pod: PodInfo, diagnosis: Diagnosis) -> Remedy:
        if diagnosis.refusal:
            # Upstream's own PreFilter was never reached, and it fails on missing its state.
            return Remedy("not found", final=True)
        return Remedy("no new claims to deallocate")
