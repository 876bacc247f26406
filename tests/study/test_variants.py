import pytest

import k8sim
from k8sim.runs import play
from k8sim.studies.variants import parse_axis, variants_of
from tests.study.cases import POOL, REPLICAS, SHAKY
from tests.support import deployment, pods, workload

MAIN = "deployment/web:spec.template.spec.containers.main"
SPREAD = {
    "maxSkew": 1,
    "topologyKey": "topology.kubernetes.io/zone",
    "whenUnsatisfiable": "DoNotSchedule",
    "labelSelector": {"matchLabels": {"app": "web"}},
}


def grid(vary, **scenario):
    return {each.name: each.inputs for each in variants_of(SHAKY | scenario, vary)}


def started(inputs):
    return pods(play(inputs, 0, None), "0s")


def test_axes_multiply_and_the_scenarios_own_come_first():
    found = grid({REPLICAS: range(2, 4)}, variants={"faults.0.mttr": ["1h", "6h"]})
    assert {
        name: (each.scenario.faults[0].mttr, len(started(each))) for name, each in found.items()
    } == {
        "mttr=1h, replicas=2": ("1h", 2),
        "mttr=1h, replicas=3": ("1h", 3),
        "mttr=6h, replicas=2": ("6h", 2),
        "mttr=6h, replicas=3": ("6h", 3),
    }


def test_a_named_choice_changes_several_things():
    wide = {
        "pool/general:count": 6,
        "deploy/web": {
            "spec": {"replicas": 6, "template": {"spec": {"topologySpreadConstraints": [SPREAD]}}}
        },
    }
    found = grid({"layout": {"as it is": None, "wide": wide}})
    assert len(started(found["as it is"])) == 1
    assert len({pod.node for pod in started(found["wide"])}) == 6


def test_a_single_value_is_set_against_the_base():
    found = grid({f"{MAIN}.resources.requests.cpu": ["2"]})
    assert {name: started(each)[0].shape.requests["cpu"] for name, each in found.items()} == {
        "cpu=base": 100,
        "cpu=2": 2000,
    }


def test_a_variant_reaches_the_files_that_steps_apply():
    applied = {"timeline": [{"at": "0s", "kubectl": "apply -f api.json"}], "faults": []}
    found = grid(
        {"deployment/*:spec.replicas": [3]}, files={"api.json": deployment("api")}, **applied
    )
    assert len(pods(play(found["replicas=3"], 0, None))) == 6


def test_a_variant_changes_the_schedulers_configuration():
    fit = {"name": "NodeResourcesFit", "args": {"scoringStrategy": {"type": "MostAllocated"}}}
    packed = {"scheduler.profiles": [{"pluginConfig": [fit]}]}
    cluster = [SHAKY["cluster"][0], *(deployment(name, cpu="1", memory="4Gi") for name in "abc")]
    found = grid({"policy": {"spread": {}, "packed": packed}}, cluster=cluster)
    assert [len({pod.node for pod in started(each)}) for each in found.values()] == [3, 1]


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet"])
def test_a_variant_of_a_dump_is_rolled_out_before_the_clock_starts(cli, tmp_path, kind):
    k8sim.run({"until": "1m", "cluster": [POOL, workload(kind, "web", 2)]}, store="dump.db")
    _, dump, _ = cli("get", "no,deploy,sts,rs,po", "-o", "json", "--store", "dump.db")
    (tmp_path / "dump.json").write_text(dump)
    path = f"{kind}/web:spec.template.spec.containers.0.resources.requests.cpu"
    after = started(grid({path: ["2"]}, cluster=["dump.json"])["cpu=2"])
    assert [(pod.shape.requests["cpu"], pod.serving) for pod in after] == [(2000, True)] * 2
    with pytest.raises(k8sim.InputError, match="replicas"):
        grid({f"{kind}/web:spec.replicas": [-1]}, cluster=["dump.json"])


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ({REPLICAS: [1]}, "replicas=1: it changes nothing"),
        ({REPLICAS: [2, 2]}, "it changes nothing"),
        ({REPLICAS: ["many"]}, "replicas"),
        ({REPLICAS: []}, "give a list of values"),
        ({REPLICAS: 3}, "give a list of values"),
        ({"deployment/wbe:spec.replicas": [2]}, "no Deployment is called 'wbe'.*web"),
        ({"deployment/web.spec.replicas": [2]}, "deployment/web:spec.replicas"),
        ({"deployment/web:spec.replica": [2]}, "unknown field spec.replica.*replicas"),
        ({"deployment/web:metadata.name": ["www"]}, "cannot remove or rename"),
        ({"widget/web:spec": [2]}, "neither `pool` nor a kind"),
        ({"pool/spot:count": [2]}, "there is no pool 'spot'"),
        ({"faults.1.mttr": ["2h"]}, "faults has 1 items"),
        ({"timeline.0.at": ["2h"]}, "there is no '0' in timeline"),
        ({"cluster.1.spec.replicas": [2]}, "deployment/web:spec.replicas"),
        ({"untill": ["2h"]}, "until"),
        ({"until": ["soon"]}, "variant until=soon"),
        ({REPLICAS: range(10**9)}, "over 1,000 variants"),
        ({REPLICAS: [object()]}, "cannot be written in a scenario"),
    ],
)
def test_a_wrong_variant_is_refused(vary, message):
    with pytest.raises(k8sim.InputError, match=message):
        grid(vary)


def test_the_command_line_takes_yaml_values():
    assert parse_axis("pool/general:zones=[a],[a,b]") == ("pool/general:zones", [["a"], ["a", "b"]])
    assert parse_axis("faults.0.fail.selector=a=b,c=d") == (
        "faults.0.fail.selector",
        ["a=b", "c=d"],
    )
    with pytest.raises(k8sim.InputError, match="PATH=A,B,C"):
        parse_axis("replicas")


def test_secrets_in_variants_reach_neither_names_nor_inputs():
    variants = {
        f"{MAIN}.env": [[{"name": "KEY", "value": "marked"}]],
        "timeline": [[{"at": "1m", "kubectl": "set env deploy/web A=marked"}]],
    }
    found = grid({}, variants=variants)
    assert "env=#1, timeline=#1" in found
    assert "marked" not in str([(name, each.encode()) for name, each in found.items()])


@pytest.mark.parametrize(
    ("path", "values"),
    [
        (f"{MAIN}.env.KEY.value", ["marked1", "marked2"]),
        (f"{MAIN}.env.KEY", [{"value": "marked1"}, {"value": "marked2"}]),
    ],
)
def test_a_path_that_ends_in_a_secret_gives_a_number_for_a_name(path, values):
    web = deployment("web")
    web["spec"]["template"]["spec"]["containers"][0]["env"] = [{"name": "KEY", "value": "a"}]
    found = grid({}, cluster=[POOL, web], variants={path: values})
    assert [name[-2:] for name in found] == ["#1", "#2"]


def test_a_run_takes_the_base_and_says_so():
    run = k8sim.run(SHAKY | {"variants": {REPLICAS: [2, 3]}})
    assert len(pods(run, "0s")) == 1
    assert any("k8sim study" in notice for notice in run.summary().notices)
