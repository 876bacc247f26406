"""Builds the starting cluster from manifests and dumps."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import datetime

from msgspec.structs import replace

from k8sim.api import Api, Refused
from k8sim.api.defaults import with_defaults
from k8sim.api.injection import Injection
from k8sim.api.restore import Shapes, restore
from k8sim.api.validation import validate
from k8sim.engine import Simulation
from k8sim.manifests import Bundle, Document
from k8sim.manifests.gaps import INFERRED, LONG_AGO, Inventory, fill_gaps
from k8sim_events.errors import InputError
from k8sim_events.facts.run import RUN, ClusterLoaded
from k8sim_events.objects.autoscaling import HorizontalPodAutoscaler
from k8sim_events.objects.batch import CronJob
from k8sim_events.objects.kinds import KINDS
from k8sim_events.objects.meta import find_condition
from k8sim_events.objects.node import Node
from k8sim_events.objects.pod import Pod
from k8sim_events.objects.policy import PodDisruptionBudget
from k8sim_events.objects.shape import digest
from k8sim_events.objects.workloads import Workload
from k8sim_events.wording import counted

_RULES_RELY_ON = Workload | CronJob | PodDisruptionBudget | HorizontalPodAutoscaler


def populate(sim: Simulation, api: Api, bundle: Bundle) -> None:
    """Emit ClusterLoaded, and then every object, each after those that it depends on."""
    inventory = Inventory(bundle.documents)
    loaded = {kind: len(documents) for kind, documents in inventory.documents.items()}
    fill_gaps(inventory)
    cause = sim.emit(RUN, ClusterLoaded(_summary(loaded, bundle), _uid_salt(bundle)), None)
    for notice in bundle.notices + inventory.notices:
        sim.notice(notice, cause)
    given = (
        *inventory.documents["Namespace"].values(),
        *inventory.documents["PriorityClass"].values(),
    )
    api.create_built_ins(cause, {document.manifest.ref for document in given})
    shapes: Shapes = {}
    for kind in KINDS:
        for document in sorted(inventory.documents[kind].values(), key=_turn):
            try:
                _add(sim, api, document, cause, shapes)
            except Refused as refusal:
                obj = document.manifest
                name = obj.name or obj.metadata.generate_name
                raise InputError(f"{document.source}: {kind} {name}: {refusal}") from None
    for ref, spec in inventory.injected.items():
        if isinstance(owner := sim.state.objects.get(ref), Workload):
            workload = sim.state.workload_of(owner.namespace, owner.as_owner())
            api.injections[workload] = Injection(owner.spec.template.spec, spec)


def _add(sim: Simulation, api: Api, document: Document, cause: int, shapes: Shapes) -> None:
    obj = document.manifest
    if not document.server_written:
        if isinstance(obj, Node):  # for its heartbeat's phase
            restore(sim, api, api.admit(obj), cause)
        else:
            api.create(obj, cause)
        return
    if isinstance(obj, Pod) and obj.spec.priority is None:  # no server admitted it
        admitted = api.admit(obj)
        assert isinstance(admitted, Pod)
        obj = replace(obj, spec=admitted.spec)
    elif isinstance(obj, _RULES_RELY_ON) and not (
        obj.metadata.resource_version or INFERRED in obj.annotations
    ):
        validate(with_defaults(obj))  # a uid alone is easily typed
    restore(sim, api, obj, cause, shapes)


def _uid_salt(bundle: Bundle) -> int:
    """A dump may be an earlier run's, whose uids this run would otherwise generate again."""
    uids = sorted(uid for document in bundle.documents if (uid := document.manifest.uid))
    return int(digest(uids)[:15], 16) if uids else 0


def _turn(document: Document) -> tuple[bool, datetime]:
    """What exists comes before what is asked for; a dump's pods, as they became ready."""
    obj = document.manifest
    ready = find_condition(obj.status.conditions, "Ready") if isinstance(obj, Pod) else None
    since = (ready and ready.last_transition_time) or obj.metadata.creation_timestamp
    return not document.server_written, since if since and isinstance(obj, Pod) else LONG_AGO


def _summary(loaded: Mapping[str, int], bundle: Bundle) -> str:
    first = {kind: loaded[kind] for kind in ("Node", "Pod") if loaded[kind]}
    parts = [_counts({**first, **dict(Counter(loaded).most_common())}.items()) or "nothing"]
    if bundle.left_out:
        parts.append(f"left out {_counts(Counter(bundle.left_out).most_common())}")
    if bundle.passed_over:
        parts.append(f"passed over {_counts([('file', bundle.passed_over)])} with no objects")
    return "; ".join(parts)


def _counts(counts: Iterable[tuple[str, int]], most: int = 12) -> str:
    named = [(noun, count) for noun, count in counts if count]
    if len(named) > most:
        named[most - 1 :] = [("other object", sum(count for _, count in named[most - 1 :]))]
    return ", ".join(counted(count, noun) for noun, count in named)
