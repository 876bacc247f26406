import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from k8sim.manifests import limits, parse_bundle, read_bundle
from k8sim_events.errors import InputError
from tests.support import deployment, node, obj, pod, slots

GANGS = "scheduling.x-k8s.io/v1alpha1"


def complaint(content):
    with pytest.raises(InputError) as caught:
        parse_bundle(content if isinstance(content, str) else json.dumps(content), "app.yaml")
    return str(caught.value)


def with_container(**fields):
    web = deployment("web")
    web["spec"]["template"]["spec"]["containers"][0] |= fields
    return web


def test_a_misspelt_field_is_named_with_its_file_its_object_and_a_suggestion():
    assert complaint([node("n1"), deployment("web", None, spec={"replica": 3})]) == (
        "app.yaml, item 2: Deployment web: spec: unknown field 'replica'; did you mean 'replicas'?"
    )


def test_a_misplaced_field_is_shown_its_place():
    assert complaint(with_container(tolerations=[])) == (
        "app.yaml: Deployment web: spec.template.spec.containers[0]: "
        "unknown field 'tolerations'; it belongs under spec.template.spec"
    )


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (pod("p", memory="1GB"), "Pod p: spec.containers[0].resources.requests.memory: '1GB' is"),
        (node("n", cpu="four"), "Node n: status.capacity.cpu: 'four' is not a quantity"),
        (deployment("web", "3"), "spec.replicas: expected a whole number, not text"),
        (pod("p", nodeSelector={"spot": True}), "nodeSelector.spot: expected text; put it in quo"),
        (pod("p", tolerations={"key": "a"}), "tolerations: expected a list, not a mapping"),
        (pod("p", tolerations=[{"effect": "NoExec"}]), "did you mean 'NoExecute'?"),
        (pod("p", volumes=[{"name": "v", "emptydir": {}}]), "did you mean 'emptyDir'?"),
        (
            with_container(livenessProbe={"httpGet": {"port": 80, "periodSeconds": 5}}),
            "containers[0].livenessProbe.httpGet: unknown field 'periodSeconds'; "
            "it belongs under spec.template.spec.containers[].livenessProbe",
        ),
        (with_container(securityContext={"runAsNonroot": True}), "did you mean 'runAsNonRoot'?"),
        (
            with_container(securityContext={"capabilities": {"drop": "ALL"}}),
            "spec.template.spec.containers[0].securityContext.capabilities.drop: expected a list",
        ),
        (pod("p", securityContext={"privileged": False}), "under spec.containers[].securityCon"),
        (with_container(volumeMounts=[{"name": "v", "mountpath": "/"}]), "mean 'mountPath'?"),
        (obj("Service", "s", spec={"selector": {"matchLabels": {}}}), "without matchLabels"),
        (obj("PodGroup", "g", GANGS, spec={"minMember": -1}), "a whole number of at least 0"),
        (obj("Node", "n", status={"allocatble": {}}), "did you mean 'allocatable'?"),
        (obj("PersistentVolume", "v", spec={"nodeAfinity": {}}), "did you mean 'nodeAffinity'?"),
        (obj("Deployment", "web", "apps/v1", spec={}), "spec: the field 'selector' is missing"),
        (obj("Deploymnet", "web", "apps/v1"), "did you mean 'Deployment'?"),
        (obj("Deployment", "web", "v1"), "is not served in 'v1'; use apps/v1"),
        (obj("Deployment", "web", "extensions/v1beta1"), "apps/v1, which needs spec.selector"),
        ("kind: Pod\nmetadata: {name: p}", "has no apiVersion; use v1"),
        ("Kind: Pod\napiVersion: v1", "is 'Kind' meant for it?"),
        ("NAME READY\nweb 1/1", "kubectl writes those with `-o json`"),
        ("# nothing", "holds no Kubernetes objects"),
        ("a:\n\tb: 1", "line 2, column 1: not valid YAML or JSON"),
        ("replicas: {{ .Values.count }}", "render it first"),
        ('{"kind": "List", "items": [{"kind"', "was it cut off?"),
        ('{"kind": "List"}\n{"kind": oops}', "line 2: not valid JSON"),
    ],
)
def test_a_mistake_is_named_with_its_fix(content, words):
    assert words in complaint(content)


def test_a_field_from_a_later_server_passes_with_a_notice():
    served = with_container(hologram=True)
    served["metadata"]["uid"] = "u1"
    bundle = parse_bundle(json.dumps(served), "dump.json")
    assert bundle.documents[0].manifest.name == "web"
    assert bundle.notices == [
        "Deployment spec.template.spec.containers[].hologram is not a field of Kubernetes 1.34 "
        "and is ignored (dump.json)"
    ]


@pytest.mark.parametrize(
    "content",
    [
        with_container(env=[{"name": "PIN", "value": 8675309}]),
        with_container(env=[{"name": "PIN", "valeu": "8675309"}]),
        with_container(args="--pin=8675309"),
        "stringData:\n  pin: 8675309: x",
        '{"data": {"pin": "8675309" x}}',
    ],
)
def test_no_message_quotes_a_secret(content):
    assert "8675309" not in complaint(content)


def test_an_alias_bomb_is_refused():
    levels = [f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]" for n in range(12)]
    assert "aliases expand past the limit" in complaint("\n".join(["a0: &a0 x", *levels]))


def test_aliases_cannot_nest_past_the_limit():
    levels = [f"a{n + 1}: &a{n + 1} [*a{n}]" for n in range(101)]
    assert "nested deeper" in complaint("\n".join(["a0: &a0 x", *levels]))


@pytest.mark.parametrize("depth", [150, 100_000])
def test_deep_nesting_is_refused(depth):
    nest = "[" * depth + "]" * depth
    assert " nest" in complaint(f"a: {nest}")
    for made in (pod("p", os="NEST"), deployment("web", os="NEST")):
        assert "nested deeper" in complaint(json.dumps(made).replace('"NEST"', nest))


def test_too_many_objects_are_refused_before_any_is_read(monkeypatch):
    monkeypatch.setattr(limits, "OBJECTS", 2)
    assert "more than the limit of 2 objects" in complaint([{}, {}, {}])
    assert "more than the limit of 2 objects" in complaint("\n---\n[" * 3)


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("bomb.gz", gzip.compress(bytes(2**20)) * 80, "unpacks to more than its limit"),
        ("cut.gz", gzip.compress(b"kind: Pod")[:-9], "damaged"),
        ("bundle.tar.gz", b"", "unpack it"),
        ("latin.yaml", b"name: caf\xe9\n", "save it as UTF-8"),
        ("latin.json", b'{"kind": "caf\xe9"}', "save it as UTF-8"),
        ("absent.yaml", None, "no such file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_says_why(tmp_path, name, data, words):
    if data is not None:
        (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=f"{name}: .*{words}"):
        read_bundle(tmp_path / name, name)


@settings(max_examples=300)
@given(st.data(), st.sampled_from([None, True, -1, 1.5, "", "x", [], [1], {}, {"x": [None]}]))
def test_any_value_in_any_place_is_read_or_refused(data, value):
    hook = {"preStop": {"exec": {"command": ["sleep", "5"]}, "httpGet": {"path": "/"}}}
    objects = [node("n"), pod("p", volumes=[{"name": "v"}]), with_container(lifecycle=hook)]
    holder, key = data.draw(st.sampled_from(list(slots(objects))))
    holder[key] = value
    try:
        assert len(parse_bundle(json.dumps(objects), "app.json").documents) >= 2
    except InputError as error:
        assert str(error).startswith("app.json, item ")


def test_an_empty_kind_is_not_taken_for_a_misspelt_one():
    assert complaint("apiVersion: v1\nkind:\nmetadata: {name: p}").endswith("it has no `kind`")
