from contextlib import suppress

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from k8sim.api import Refused
from k8sim.engine import Settings
from k8sim.manifests import decode_manifest
from k8sim_events.facts.nodes import NodeJoined, NodeUntainted
from k8sim_events.facts.run import NoticeRaised
from k8sim_events.objects.node import NOT_READY
from tests.api.server import Server
from tests.conformance.api_answers import cases
from tests.conformance.api_answers.cases import apart, container, limits, priority, spread
from tests.support import deployment, events, node, obj, play, pod, state


def test_the_callers_manifest_is_left_as_it_was():
    for case in cases.CASES:
        server = Server()
        for each in [*case["given"], *([case["create"]] if "create" in case else [])]:
            manifest = decode_manifest(each, "test")
            before = msgspec.json.encode(manifest)
            with suppress(Refused):
                server.api.create(manifest, 1)
            assert msgspec.json.encode(manifest) == before, case["name"]


def test_specs_that_come_to_the_same_share_one_shape(server):
    first = server.create(pod("a", "web", cpu="0.5"))
    second = server.create(pod("b", "web", cpu="500m", nodeName="n1"))
    assert first.shape is second.shape
    assert (first.node, second.node, second.spec.node_name) == ("", "n1", "")


def test_a_change_of_policy_reaches_the_next_pod_of_a_template(server):
    web = server.create(deployment("web"))

    def next_spec():
        return server.api.create_pod(web, web.spec.template, 1).spec

    assert next_spec().priority == 0
    usual = server.create(priority("usual", 7, globalDefault=True))
    assert next_spec().priority == 7
    server.api.delete(usual, 1, "test")
    assert next_spec().priority == 0
    bounds = server.create(limits({"type": "Container", "default": {"cpu": 1}}))
    assert next_spec().containers[0].resources.limits == {"cpu": "1"}
    server.patch(bounds, limits({"type": "Container", "default": {"cpu": "50m"}}))
    with pytest.raises(Refused, match="must be less than or equal to cpu limit of 50m"):
        next_spec()


def outcome(server, manifest):
    try:
        return server.create(manifest).spec
    except Refused as refusal:
        return refusal.message


SIZES = st.dictionaries(st.sampled_from(["cpu", "x.io/gpu"]), st.sampled_from([1, "2", 0.5]))
PODS = st.builds(
    lambda requests, most, affinity, keys, revision, namespace: cases.pod(
        container(requests=requests, limits=most),
        affinity=affinity,
        topologySpreadConstraints=[spread(matchLabelKeys=keys)],
        metadata={"labels": {"rev": revision}, "namespace": namespace},
    ),
    SIZES,
    SIZES,
    st.sampled_from([None, apart(), apart(topologyKey=""), apart(matchLabelKeys=["rev"])]),
    st.sampled_from([[], [], ["rev"]]),
    st.sampled_from("12"),
    st.sampled_from(["default", "kube-public"]),
)


@settings(max_examples=60)
@given(st.lists(PODS, min_size=2, max_size=8))
def test_what_is_remembered_of_earlier_pods_never_changes_an_answer(manifests):
    def new_server():
        server = Server()
        server.create(limits({"type": "Container", "max": {"cpu": 1}}))
        return server

    seasoned = new_server()
    for number, manifest in enumerate(manifests):
        named = cases.merged(manifest, {"metadata": {"name": f"web-{number}"}})
        assert outcome(seasoned, named) == outcome(new_server(), named)


def test_a_drivers_own_attributes_are_not_taken_for_kubernetes_fields(server):
    volume = {"name": "disk", "csi": {"driver": "x.io", "volumeAttributes": {"storage": "fast"}}}
    assert server.create(pod("web", volumes=[volume])).spec.volumes[0]["csi"]["driver"] == "x.io"


def test_the_flags_set_how_long_a_pod_tolerates_a_dead_node():
    server = Server(settings=Settings(default_unreachable_toleration_seconds=20))
    tolerations = server.create(pod("web")).spec.tolerations
    assert [each.toleration_seconds for each in tolerations] == [300, 20]


def test_a_dry_run_gives_the_admitted_pod_and_stores_nothing(server):
    before = len(server.log)
    admitted = server.api.admit(decode_manifest(pod("web", nodeName="n1"), "test"))
    assert (admitted.namespace, admitted.spec.priority, admitted.spec.node_name) == (
        "default",
        0,
        "n1",
    )
    assert len(server.log) == before


def test_only_a_node_that_joins_later_is_born_not_ready():
    run = play([node("old")], ("1m", [node("new")]))
    born = {e.node: [t.key for t in e.manifest.spec.taints] for e in events(run, NodeJoined)}
    assert born == {"old": [], "new": [NOT_READY]}
    assert [event.node for event in events(run, NodeUntainted)] == ["new"]


def test_the_systems_own_objects_exist_and_yield_to_given_ones():
    run = play([node("n1"), obj("Namespace", "default", labels={"team": "a"})])
    objects = state(run).objects
    assert objects["Namespace/default"].labels == {
        "team": "a",
        "kubernetes.io/metadata.name": "default",
    }
    assert objects["PriorityClass/system-node-critical"].value == 2_000_001_000


@pytest.mark.parametrize("ref", ["Namespace/kube-system", "PriorityClass/system-node-critical"])
def test_the_systems_own_objects_cannot_be_deleted(server, ref):
    with pytest.raises(Refused, match=r"is forbidden: this .* be deleted"):
        server.api.delete(server.state.objects[ref], 1, "test")


def test_a_finalizer_is_named_as_not_simulated(server):
    server.create(cases.pod(metadata={"finalizers": ["example.com/hold"]}))
    assert isinstance(server.log[-1], NoticeRaised)
    assert "example.com/hold" in server.log[-1].message
