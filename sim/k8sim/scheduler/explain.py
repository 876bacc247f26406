"""What the scheduler would make of each unbound pod, tried alone on a cluster taken as given."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from k8sim.api import Api, Refused
from k8sim.api.defaults import with_defaults
from k8sim.api.restore import restore
from k8sim.api.validation import validate
from k8sim.devices.claims import from_template, unmade
from k8sim.engine import Simulation
from k8sim.manifests import Bundle, Document, load_document, parse_bundle, read_bundle
from k8sim.manifests.gaps import Inventory
from k8sim.manifests.timestamps import newest_timestamp
from k8sim.scheduler.config import SchedulerConfig
from k8sim.scheduler.cycle import NO_NODES, fail
from k8sim.scheduler.lineup import notices, parse_config
from k8sim.scheduler.plugins.dynamic_resources import DynamicResources
from k8sim.scheduler.pods import PodInfo
from k8sim.scheduler.profile import Profile
from k8sim.scheduler.scheduler import Scheduler, no_profile
from k8sim.scheduler.what_if import WhatIf
from k8sim_events.errors import InputError
from k8sim_events.facts.run import RUN, ClusterLoaded, NoticeRaised
from k8sim_events.objects.devices import DeviceClass, ResourceClaim, ResourceClaimTemplate
from k8sim_events.objects.kinds import KINDS
from k8sim_events.objects.pod import Pod
from k8sim_events.state import LivePod
from k8sim_events.state.cluster import DEFAULT_START

Source = str | os.PathLike[str] | Mapping[str, Any]
"""A path, or what a file would hold."""
_WITH_SELECTORS = DeviceClass | ResourceClaim | ResourceClaimTemplate


class Verdict(msgspec.Struct, rename="camel"):
    name: str
    namespace: str
    feasible: list[str] = []
    """Every node that passes the filters, the best first."""
    scores: dict[str, dict[str, int]] = {}
    """By node and plugin, weighted. A lone feasible node is not scored."""
    message: str | None = None
    """Why there is no feasible node."""
    nominated_node: str | None = None
    victims: list[str] = []
    """As `namespace/name`."""
    devices: dict[str, dict[str, list[str]]] | msgspec.UnsetType = msgspec.UNSET
    """For a pod with claims, by feasible node and claim: `request=driver/pool/device`."""


class Explanation(msgspec.Struct):
    verdicts: list[Verdict]
    notices: list[str]
    """What in the input could change a verdict and is not simulated."""


def explain(*objects: Source, scheduler_config: Source | None = None, seed: int = 0) -> Explanation:
    """Try each unbound pod among these files, folders and manifests. No controller runs."""
    bundle = Bundle.merge(_read(source, number) for number, source in enumerate(objects, 1))
    config = _config(scheduler_config)
    remarks = [*bundle.notices, *notices(config)]
    sim = Simulation(lambda event: None, seed=seed, start=newest_timestamp(bundle) or DEFAULT_START)
    sim.on(NoticeRaised, lambda event, _: remarks.append(event.message))
    api = Api(sim)
    scheduler = Scheduler(sim, api, config)
    unbound = _restore_all_but_unbound(sim, api, bundle.documents)
    return Explanation([_try_alone(scheduler, pod) for pod in unbound], remarks)


def _read(source: Source, number: int) -> Bundle:
    if isinstance(source, Mapping):
        return parse_bundle(msgspec.json.encode(source).decode(), f"object {number}")
    return read_bundle(Path(source), os.fspath(source))


def _config(source: Source | None) -> SchedulerConfig:
    if source is None:
        return SchedulerConfig()
    if isinstance(source, Mapping):
        return parse_config(source, "the scheduler's configuration")
    return parse_config(load_document(Path(source), os.fspath(source)), os.fspath(source))


def _restore_all_but_unbound(
    sim: Simulation, api: Api, documents: Iterable[Document]
) -> list[Document]:
    inventory = Inventory(list(documents))
    ordered = [document for kind in KINDS for document in inventory.documents[kind].values()]
    cause = sim.emit(RUN, ClusterLoaded("as given"), None)
    api.create_built_ins(cause, {document.manifest.ref for document in ordered})
    unbound = []
    for document in ordered:
        obj = document.manifest
        try:
            if isinstance(obj, _WITH_SELECTORS) and not document.server_written:
                validate(with_defaults(obj))
            if not isinstance(obj, Pod):
                restore(sim, api, obj, cause)
            elif obj.spec.node_name:
                restore(sim, api, _admitted(api, document), cause)
            elif not obj.status.finished:
                unbound.append(document)
        except Refused as refusal:
            raise InputError(f"{document.source}: {obj.kind} {obj.name}: {refusal}") from None
    return unbound


def _admitted(api: Api, document: Document) -> Pod:
    pod = document.manifest
    assert isinstance(pod, Pod)
    if document.server_written and pod.spec.priority is not None:
        return pod
    admitted = api.admit(pod)
    assert isinstance(admitted, Pod)
    return replace(pod, spec=admitted.spec, metadata=replace(pod.metadata, name=admitted.name))


def _try_alone(scheduler: Scheduler, document: Document) -> Verdict:
    given = document.manifest
    namespace = given.namespace or "default"
    try:
        pod = _admitted(scheduler.api, document)
    except Refused as refusal:
        return Verdict(given.name, namespace, message=str(refusal))
    shape = scheduler.api.shape_of(pod.spec)
    live = LivePod(
        pod.ref,
        namespace,
        pod.name,
        pod.uid,
        0,
        0,
        shape,
        pod.labels,
        pod.annotations,
        pod.owners,
        "",
    )
    live.made_claims = given.status.made_claims if isinstance(given, Pod) else {}
    for entry in list(unmade(live, scheduler.sim.state)):
        if claim := from_template(live, entry, scheduler.sim.state):
            claim.metadata.name, claim.metadata.owner_references = f"{pod.name}:{entry.name}", ()
            restore(scheduler.sim, scheduler.api, claim, scheduler.sim.seq)
            live.made_claims[entry.name] = claim.name
    return judge(scheduler, live)


def _devices(pod: PodInfo, profile: Profile, nodes: list[str]) -> dict[str, dict[str, list[str]]]:
    plugin = profile.plugins.get("DynamicResources")
    if not isinstance(plugin, DynamicResources):
        return {}
    return {
        node: {
            claim.name: [f"{each.request}={'/'.join(each.id)}" for each in got.devices.results]
            for claim, got in plugin.allocations(pod, plugin.nodes.row_of[node])
        }
        for node in nodes
    }


def judge(scheduler: Scheduler, live: LivePod) -> Verdict:
    """What would become of an unbound pod now, if every node were examined. Changes nothing."""
    verdict, question = Verdict(live.name, live.namespace), WhatIf(scheduler)
    pod = question.pod(live)
    profile = scheduler.profile_of(pod)
    if profile is None:
        return replace(verdict, message=no_profile(live))
    if gate := profile.gate_for(pod):
        reason = gate.reason or gate.refusal(pod)
        return replace(verdict, message=reason or f"{type(gate).__name__} holds it back")
    if not len(scheduler.cache.nodes):
        return replace(verdict, message=NO_NODES)
    if feasible := question.feasible(pod):
        scores = question.scores(pod, feasible) if len(feasible) > 1 else {}
        ranked = sorted(feasible, key=lambda node: (-sum(scores.get(node, {}).values()), node))
        if live.spec.resource_claims:
            verdict.devices = _devices(pod, profile, ranked)
        return replace(verdict, feasible=ranked, scores={n: scores[n] for n in ranked if scores})
    filters = profile.compile(pod).filters
    message, _, remedy = fail(pod, profile, filters.refused(pod) or filters.diagnose(pod))
    victims = sorted(f"{victim.namespace}/{victim.name}" for victim in remedy.victims)
    return replace(verdict, message=message, nominated_node=remedy.node or None, victims=victims)
