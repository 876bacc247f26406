import gzip
import json

import pytest
import yaml

from k8sim.manifests import Bundle, load_document, parse_bundle, parse_document, read_bundle
from k8sim_events.errors import InputError
from tests.support import budget, deployment, node, obj, pod

OBJECTS = [node("n1"), deployment("web", 3), pod("solo")]
REFS = ["Node/n1", "Deployment/web", "Pod/solo"]
LIST = {"apiVersion": "v1", "items": OBJECTS, "kind": "List"}
KYAML = """---
{
  apiVersion: "v1", kind: "List",
  items: [{apiVersion: "v1", kind: "Node", metadata: {name: "n1",},},],  # a comment
}
"""


def refs(bundle):
    return [document.manifest.ref for document in bundle.documents]


def manifests(bundle):
    return [document.manifest for document in bundle.documents]


def bare(manifest):
    return {key: value for key, value in manifest.items() if key not in ("apiVersion", "kind")}


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(LIST),
        json.dumps(OBJECTS),
        "\n".join(map(json.dumps, OBJECTS)) + "\n\n",
        "".join(json.dumps(each, indent=4) for each in OBJECTS),
        json.dumps({"kind": "List", "items": [{"kind": "List", "items": OBJECTS}]}),
        yaml.safe_dump(LIST),
        "# only a comment\n---\n" + yaml.safe_dump_all(OBJECTS) + "---\n",
        "\n---\n".join(map(json.dumps, OBJECTS)),
    ],
)
def test_every_way_of_writing_objects_gives_the_same(text):
    bundle = parse_bundle(text, "f")
    assert refs(bundle) == REFS
    assert manifests(bundle) == manifests(parse_bundle(yaml.safe_dump_all(OBJECTS), "f"))


def test_kyaml_is_read():
    assert refs(parse_bundle(KYAML, "f")) == ["Node/n1"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("write", [json.dumps, yaml.safe_dump])
@pytest.mark.parametrize("pack", [False, True])
def test_files_from_powershell_and_gzip_are_read(tmp_path, encoding, write, pack):
    data = write(LIST).replace("\n", "\r\n").encode(encoding)
    path = tmp_path / ("dump.gz" if pack else "dump")
    path.write_bytes(gzip.compress(data) if pack else data)
    assert refs(read_bundle(path, "dump")) == REFS


def test_items_of_a_typed_list_take_its_kind():
    lists = [
        {"kind": f"{each['kind']}List", "apiVersion": each["apiVersion"], "items": [bare(each)]}
        for each in OBJECTS
    ]
    empty = {"kind": "JobList", "apiVersion": "batch/v1", "items": None}
    assert refs(parse_bundle(json.dumps([*lists, empty]), "f")) == REFS


def test_the_logs_in_a_cluster_info_dump_are_skipped():
    log = "==== START logs for container c of pod a/b ====\n{ \x1b[0m\n==== END logs for c ====\n"
    text = json.dumps(OBJECTS[0]) + "\n" + log + log + json.dumps(OBJECTS[1])
    assert refs(parse_bundle(text, "f")) == REFS[:2]


def test_a_folder_gives_its_objects_once_and_counts_other_files(tmp_path):
    served = node("n1")
    served["metadata"]["uid"] = "u1"
    files = {
        "nodes.json": json.dumps([bare(served)]),
        "again/nodes.yaml": yaml.safe_dump(served),
        "pods/default.json": json.dumps([bare(pod("solo"))]),
        "version.json": '{"info": {"major": "1"}}',
        "pods/solo/main.log": "kind: Pod",
        "values.yaml": "image: {{ broken",
        "Chart.yaml": "apiVersion: v2\nname: shop",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    bundle = read_bundle(tmp_path, "bundle")
    assert refs(bundle) == ["Node/n1", "Pod/solo"]
    assert bundle.documents[1].source == "bundle/pods/default.json, item 1"
    assert bundle.passed_over == 4
    assert refs(read_bundle(tmp_path, "bundle", recursive=False)) == ["Node/n1"]


def test_a_file_of_a_folder_is_not_passed_over_for_one_stray_document(tmp_path):
    (tmp_path / "app.yaml").write_text("Pulled chart\n---\n" + yaml.safe_dump(pod("solo")))
    with pytest.raises(InputError, match=r"app\.yaml, document 1: not a Kubernetes object"):
        read_bundle(tmp_path, "chart")


# As `kubectl label --local -o json` prints them.
@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("[1e3, 1.0, .5, 010, 08, 0o17, 0x1F, 1_000]", [1000, 1, 0.5, 8, 8, 15, 31, 1000]),
        ("[12:30, 2001-01-01, =, oN, 1e999]", ["12:30", "2001-01-01", "=", "oN", "1e999"]),
        ("[y, N, Off, 'yes', ~, !!str 1]", [True, False, False, "yes", None, "1"]),
        ("{on: 1, 010: 2}", {"true": 1, "8": 2}),
        ("[&a {p: 1, q: 2}, {<<: *a, p: 5}]", [{"p": 1, "q": 2}, {"p": 5, "q": 2}]),
        ("{<<: [{p: 1}, {p: 7, r: 3}]}", {"p": 1, "r": 3}),
    ],
)
def test_yaml_means_what_it_does_to_kubectl(text, value):
    assert repr(parse_document(text, "f")) == repr(value)


def test_of_two_equal_keys_a_manifest_takes_the_later_and_a_scenario_neither():
    text = "kind: Namespace\napiVersion: v1\nmetadata:\n  name: a\n  name: b"
    bundle = parse_bundle(text, "f")
    assert refs(bundle) == ["Namespace/b"]
    assert "f, line 5: the key 'name' is there twice" in bundle.notices[0]
    with pytest.raises(InputError, match="line 5: the key 'name' is there twice"):
        parse_document(text, "f")


def test_a_document_is_loaded_from_a_file(tmp_path):
    (tmp_path / "s.yaml").write_text("until: 1h", encoding="utf-16")
    assert load_document(tmp_path / "s.yaml", "s.yaml") == {"until": "1h"}


def test_nulls_are_absent_fields_and_a_whole_number_may_have_a_point():
    web = deployment("web", 3.0, tolerations=None, volumes=[None])
    web["metadata"]["labels"] = {"canary": None}
    (document,) = parse_bundle(json.dumps(web), "f").documents
    assert document.manifest.spec.replicas == 3
    assert document.manifest.spec.template.spec.volumes == ()
    assert document.manifest.labels == {"canary": ""}
    assert document.stated == ("selector", "template", "replicas")


def test_a_retired_budget_keeps_its_meaning():
    old = budget("web", maxUnavailable=1) | {"apiVersion": "policy/v1beta1"}
    empty = old | {"spec": {"selector": {}, "minAvailable": 1}}
    bundle = parse_bundle(json.dumps([old, empty]), "f")
    assert [each.api_version for each in manifests(bundle)] == ["policy/v1"] * 2
    assert manifests(bundle)[0].spec.selector.match_labels == {"app": "web"}
    assert manifests(bundle)[1].spec.selector is None
    (notice,) = bundle.notices
    assert "policy/v1beta1 is read as policy/v1" in notice


def test_a_custom_resource_is_not_the_built_in_of_its_name():
    others = [
        obj("Service", "hello", "serving.knative.dev/v1", spec={"template": {}}),
        obj("Node", "n1", "longhorn.io/v1beta2", spec={"disks": {}}),
        obj("IPAllowList", "office", "example.com/v1"),
    ]
    bundle = parse_bundle(json.dumps(others), "f")
    assert bundle.documents == []
    assert list(bundle.left_out) == [
        "Service.serving.knative.dev",
        "Node.longhorn.io",
        "IPAllowList",
    ]
    (notice,) = bundle.notices
    assert notice.startswith("Service.serving.knative.dev is not simulated: it makes no pods")


def test_what_would_change_a_result_is_named_once_and_the_rest_is_counted():
    gated = {"readinessGates": [{"conditionType": "lb"}]}
    objects = [
        *(obj("VerticalPodAutoscaler", name, "autoscaling.k8s.io/v1") for name in "ab"),
        obj("ServiceAccount", "a"),
        deployment("a", **gated),
        pod("b", **gated),
    ]
    bundle = parse_bundle(json.dumps(objects), "f")
    assert bundle.left_out == {"VerticalPodAutoscaler": 2, "ServiceAccount": 1}
    assert [notice.split()[0] for notice in bundle.notices] == [
        "VerticalPodAutoscaler",
        "readinessGates",
    ]
    assert Bundle.merge([bundle, bundle]).left_out["ServiceAccount"] == 2


def test_replicas_of_a_dump_share_a_spec_but_keep_their_nodes():
    def replica(name, node_name, token):
        made = pod(name, "web", nodeName=node_name, volumes=[{"name": f"kube-api-access-{token}"}])
        made["metadata"]["uid"] = name
        return made

    text = json.dumps([replica("a", "n1", "x2x4z"), replica("b", "n2", "bc7df")])
    first, second = manifests(parse_bundle(text, "f"))
    assert (first.spec.node_name, second.spec.node_name) == ("n1", "n2")
    assert first.spec.containers is second.spec.containers
