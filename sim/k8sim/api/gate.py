"""All that a request passes before it is stored, in the order of the real API server."""

from itertools import product

from msgspec.structs import replace

from k8sim.api import admission, limit_ranger, pod_security
from k8sim.api.admission import Denied
from k8sim.api.builtin import SYSTEM_NAMESPACES
from k8sim.api.defaults import generate_job_selector, with_defaults
from k8sim.api.errors import already_exists, forbidden, invalid, not_found
from k8sim.api.pod_admission import PodAdmission
from k8sim.api.quotas import Quotas
from k8sim.api.validation import validate
from k8sim.api.validation.devices import check_admin_access
from k8sim.api.validation.meta import check_metadata
from k8sim.api.validation.pods import check_node_name
from k8sim.engine import Simulation
from k8sim_events.facts.base import generated_uid
from k8sim_events.objects.batch import Job
from k8sim_events.objects.devices import ResourceClaim, ResourceClaimTemplate
from k8sim_events.objects.grouping import Namespace, Service, ServiceSpec
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.meta import Labels, ObjectMeta, make_ref
from k8sim_events.objects.node import Node
from k8sim_events.objects.pod import Pod, PodSpec
from k8sim_events.objects.policy import LimitRange, PodDisruptionBudget, PriorityClass
from k8sim_events.objects.shape import Shape
from k8sim_events.objects.storage import PersistentVolumeClaim

_LETTERS = "bcdfghjklmnpqrstvwxz2456789"
_PAIRS = ["".join(pair) for pair in product(_LETTERS, repeat=2)]
_LONGEST_PREFIX = 58


class Gate:
    """Each method raises `Refused`, or returns what is to be stored."""

    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self._state = sim.state
        self._quotas = Quotas(sim)
        self._chance = sim.stream("names").random
        self.specs = PodAdmission(sim)

    def new_pod(
        self, namespace: str, meta: ObjectMeta, spec: PodSpec, *, checked: bool = False
    ) -> tuple[str, Shape]:
        """Its name and spec. Metadata that is `checked` has passed before."""
        name = meta.name or self._generate_name("Pod", namespace, meta.generate_name)
        try:
            namespace_labels = self._check_namespace(namespace)
            shape = self.specs.admit(spec, namespace, meta.labels, name)
            problems = [] if checked else list(check_metadata("Pod", meta, name))
            if spec.node_name:
                problems += check_node_name(spec)
            if problems:
                raise invalid("Pod", name, problems)
        except Denied as denied:
            raise forbidden("Pod", meta.name or meta.generate_name, str(denied)) from None
        if pod_security.ENFORCE in namespace_labels:
            try:
                pod_security.check_pod(shape, meta.annotations, namespace_labels)
            except Denied as denied:
                self._sim.notice(
                    f"Pod Security refuses pods in the namespace {namespace}. If the real cluster "
                    "exempts them, or a webhook mends them, take off its label "
                    f"{pod_security.ENFORCE}."
                )
                raise forbidden("Pod", name, str(denied)) from None
        if f"Pod/{namespace}/{name}" in self._state.pods:
            raise already_exists("Pod", name)
        if namespace in self._quotas.accounts:
            try:
                self._quotas.check_pod(namespace, shape.spec)
            except Denied as denied:
                raise forbidden("Pod", name, str(denied)) from None
        return name, shape

    def new_object(self, manifest: Manifest) -> Manifest:
        """Anything but a pod. What only a server may set is dropped."""
        obj = with_defaults(_without_status(manifest))
        given = obj.metadata
        obj.metadata = ObjectMeta(
            given.name or self._generate_name(obj.kind, given.namespace, given.generate_name),
            given.namespace,
            given.generate_name,
            labels=given.labels,
            annotations=given.annotations,
            owner_references=given.owner_references,
            finalizers=given.finalizers,
        )
        try:
            if obj.namespaced:
                self._check_namespace(obj.namespace)
            if isinstance(obj, Node) and not self._sim.settling:
                admission.taint_not_ready(obj)
            elif isinstance(obj, Job):
                obj.metadata.uid = generated_uid(self._sim.seq + 1 + self._sim.state.uid_salt)
                generate_job_selector(obj)
            elif isinstance(obj, PersistentVolumeClaim):
                admission.set_default_storage_class(obj, self._state)
            elif isinstance(obj, ResourceClaim | ResourceClaimTemplate) and (
                problems := list(check_admin_access(obj, self._state))
            ):
                raise invalid(obj.kind, obj.name, problems)
            validate(obj)
            if obj.ref in self._state.objects:
                raise already_exists(obj.kind, obj.name)
            self._check_policies(obj)
        except Denied as denied:
            raise forbidden(obj.kind, obj.name, str(denied)) from None
        return obj

    def replacement(self, new: Manifest, old: Manifest) -> None:
        """Complete and check `new` in place. Both have their defaults."""
        if isinstance(new, Service) and isinstance(old, Service):
            _drop_outdated_policy(new.spec, old.spec)
        if isinstance(new, Pod) and isinstance(old, Pod):
            if new.spec.priority is None:
                new.spec.priority = old.spec.priority
            new.spec.preemption_policy = new.spec.preemption_policy or old.spec.preemption_policy
            if new.spec.tolerations != old.spec.tolerations:
                admission.add_default_tolerations(new.spec, self._sim.settings)
        validate(new, old)
        try:
            if not isinstance(new, Pod):
                self._check_policies(new)
        except Denied as denied:
            raise forbidden(new.kind, new.name, str(denied)) from None

    def _check_policies(self, obj: Manifest) -> None:
        if isinstance(obj, PriorityClass):
            admission.check_one_default(obj, self._state)
        elif isinstance(obj, PersistentVolumeClaim):
            ranges = self._state.in_namespace(LimitRange, obj.namespace).values()
            limit_ranger.check_claim(obj, ranges)
        elif isinstance(obj, Namespace) and (problems := [*pod_security.check_labels(obj.labels)]):
            raise invalid(obj.kind, obj.name, problems)
        self._quotas.check_object(obj)

    def _check_namespace(self, name: str) -> Labels:
        """The NamespaceLifecycle plugin. Returns the namespace's labels."""
        namespace = self._state.objects.get(f"Namespace/{name}")
        if namespace is None and name not in SYSTEM_NAMESPACES:
            raise not_found("Namespace", name)
        if namespace and namespace.metadata.deletion_timestamp:
            raise Denied(
                f"unable to create new content in namespace {name} because it is being terminated"
            )
        return namespace.labels if namespace else {}

    def _generate_name(self, kind: str, namespace: str, prefix: str) -> str:
        while prefix:
            rest, first = divmod(int(self._chance() * len(_LETTERS) ** 5), len(_PAIRS))
            last, second = divmod(rest, len(_PAIRS))
            name = f"{prefix[:_LONGEST_PREFIX]}{_PAIRS[first]}{_PAIRS[second]}{_LETTERS[last]}"
            if not self._state.find(make_ref(kind, namespace, name)):
                return name
        return ""


def _drop_outdated_policy(new: ServiceSpec, old: ServiceSpec) -> None:
    """As in dropTypeDependentFields: a change of type takes along what only the old type had."""
    untouched = new.external_traffic_policy == old.external_traffic_policy
    if untouched and old.externally_accessible and not new.externally_accessible:
        new.external_traffic_policy = ""


def _without_status(manifest: Manifest) -> Manifest:
    """A node may come with a status. So may a budget, for `explain`, where nothing assesses it."""
    status = getattr(manifest, "status", None)
    if status is None or isinstance(manifest, Node | PodDisruptionBudget):
        return manifest
    return replace(manifest, status=None if isinstance(status, dict) else type(status)())
