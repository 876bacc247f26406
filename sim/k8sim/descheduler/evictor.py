"""Which pods a profile may evict. Mirrors the DefaultEvictor plugin."""

from k8sim.api.builtin import CRITICAL_PRIORITY
from k8sim.descheduler.policy import DefaultEvictor
from k8sim.descheduler.survey import Survey
from k8sim_events.durations import LONGEST, parse_duration
from k8sim_events.errors import InputError
from k8sim_events.objects.policy import PriorityClass
from k8sim_events.objects.selectors import parse_selector
from k8sim_events.objects.storage import PersistentVolumeClaim, claims_of
from k8sim_events.state import LivePod

_ALWAYS = "descheduler.alpha.kubernetes.io/evict"
_RATHER_NOT = "descheduler.alpha.kubernetes.io/prefer-no-eviction"


class Evictor:
    def __init__(self, survey: Survey, args: DefaultEvictor) -> None:
        self.due = LONGEST
        """When the first of the pods that were too young will be old enough."""
        self._survey = survey
        self._state = survey.state
        self._sim = survey.scheduler.sim
        self._args = args
        self._protections = args.protections()
        self._min_age = parse_duration(args.min_pod_age)
        self._destinations = parse_selector(args.node_selector)
        self._threshold = CRITICAL_PRIORITY

    def begin_round(self) -> None:
        self.due = LONGEST
        stated = self._args.priority_threshold
        if stated.value is not None:
            self._threshold = min(stated.value, CRITICAL_PRIORITY)
        elif named := self._state.get(PriorityClass, "", stated.name):
            self._threshold = min(named.value, CRITICAL_PRIORITY)
        elif stated.name and self._threshold == CRITICAL_PRIORITY:
            raise InputError(
                f"descheduler: priorityThreshold names the PriorityClass {stated.name!r}, "
                "which the cluster lacks; add it, or give a value"
            )

    def may_evict(self, pod: LivePod) -> bool:
        """The Filter extension point."""
        args = self._args
        if pod.terminating or pod.removed or pod.static:
            return False
        if _ALWAYS in pod.annotations:
            return True
        if (
            self._is_protected(pod)
            or (args.no_eviction_policy == "Mandatory" and _RATHER_NOT in pod.annotations)
            or (args.label_selector and not args.label_selector.matches(pod.labels))
            or (len(pod.owners) == 1 and self._replicas(pod) < args.min_replicas)
        ):
            return False
        if pod.created_at + self._min_age > self._sim.now:
            self.due = min(self.due, pod.created_at + self._min_age)
            return False
        return True

    def passes_last_check(self, pod: LivePod) -> bool:
        """The PreEvictionFilter extension point."""
        args, survey = self._args, self._survey
        spaces = args.namespace_label_selector
        if spaces and not spaces.matches(survey.namespace_labels(pod.namespace)):
            return False
        if not args.node_fit:
            return True
        rows = survey.rows
        if args.node_selector:
            selected = survey.scheduler.cache.nodes.column(
                ("descheduler", args.node_selector),
                lambda node: self._destinations.matches(node.labels),
            )
            rows = rows[selected[rows]]
        return survey.fits_elsewhere(pod, rows)

    def _replicas(self, pod: LivePod) -> int:
        return len(self._state.family(pod.owners[0].uid).pods)

    def _is_protected(self, pod: LivePod) -> bool:
        on, spec = self._protections, pod.spec
        if not pod.owners and (pod.phase != "Failed" or "FailedBarePods" in on):
            return True
        local = any("emptyDir" in volume or "hostPath" in volume for volume in spec.volumes)
        return (
            ("SystemCriticalPods" in on and pod.shape.priority >= self._threshold)
            or ("DaemonSetPods" in on and any(owner.kind == "DaemonSet" for owner in pod.owners))
            or ("PodsWithLocalStorage" in on and local)
            or ("PodsWithPVC" in on and self._has_protected_claim(pod))
            or ("PodsWithoutPDB" in on and not self._survey.scheduler.api.budgets.matching(pod))
            or ("PodsWithResourceClaims" in on and bool(spec.resource_claims))
        )

    def _has_protected_claim(self, pod: LivePod) -> bool:
        listed = self._args.pod_protections.config.claims.protected_storage_classes
        for name, volume in claims_of(pod.name, pod.spec).items():
            if "persistentVolumeClaim" in volume:
                claim = self._state.get(PersistentVolumeClaim, pod.namespace, name)
                stored = claim and claim.spec.storage_class_name
                if not listed or not stored or any(each.name == stored for each in listed):
                    return True
        return False
