"""get, describe, events, top and why. tests/conformance compares their layout with kubectl's."""

import json
import shlex

import pytest

from tests.support import deployment, node, play, pod


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    path = tmp_path_factory.mktemp("reading") / "run.db"
    play([node("first")], store=path)
    cluster = [node("n1"), deployment("web", 2), pod("db", namespace="shop")]
    play(cluster, ("1m", "scale deploy/web --replicas=3"), store=path)
    return path


@pytest.fixture
def ask(cli, store):
    return lambda line: cli(*shlex.split(line), "--store", store)


def test_at_picks_the_moment_and_run_picks_the_run(ask):
    assert ask("get deploy --no-headers --at 59s")[1].split() == ["web", "2/2", "2", "2", "59s"]
    assert ask("get deploy --no-headers")[1].split() == ["web", "3/3", "3", "3", "10m"]
    assert ask("get nodes -o name --run 1")[1] == "node/first\n"


@pytest.mark.parametrize(
    ("line", "kind"),
    [("pod db -n shop", "Pod"), ("node/n1", "Node"), ("nodes", "List"), ("jobs", "List")],
)
def test_json_is_one_object_for_one_name_and_otherwise_a_list(ask, line, kind):
    code, out, err = ask(f"get {line} -o json")
    assert (code, json.loads(out)["kind"], err) == (0, kind, "")


@pytest.mark.parametrize("flags", ["-A -oname", "-A -o=name", "--all-namespaces --output name"])
def test_flags_are_spelt_as_in_kubectl(ask, flags):
    assert ask(f"get pods -lapp=db {flags}")[1] == "pod/db\n"


def test_finding_nothing_is_no_error(ask):
    code, out, err = ask("get jobs")
    assert (code, out) == (0, "")
    assert err.startswith("No resources found in default namespace.")


def test_events_can_be_had_as_objects(ask):
    items = json.loads(ask("events --for deploy/web --since 9m -o json")[1])["items"]
    assert [(each["reason"], each["lastTimestamp"]) for each in items] == [
        ("ScalingReplicaSet", "2026-01-01T00:01:00Z")
    ]


def test_top_shows_requests_where_no_usage_is_given(ask):
    assert ask("top pod -n shop --no-headers")[1].split() == ["db", "100m", "64Mi"]


def test_why_prints_text_or_json(ask):
    assert "1m  deployment/web was scaled from 2 to 3" in ask("why deploy web")[1]
    answer = json.loads(ask("why deploy/web -o json")[1])
    root, effect = answer["chains"][0]["events"]
    assert (root["subject"], root["cause"], effect["cause"]) == ("Step/1", None, root["seq"])


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("get", "say what to look at"),
        ("get podz", "did you mean pods"),
        ("get pod db", "it is in shop: add -n shop"),
        ("get pod/db n1", "either TYPE NAME... or TYPE/NAME..."),
        ("get pods -o table", "not an output format"),
        ("get pods -l a=b=c", "not a label selector"),
        ("get pods --field-selector spec.zone=a", "field label not supported: spec.zone"),
        ("get pods --sort-by .nothing", "none of the objects has a field"),
        ("get pods --at soon", "not a duration"),
        ("get pods --at 11m", "outside the run"),
        ("describe node n7", 'node "n7" not found'),
        ("events --types Bad", "use Normal or Warning"),
        ("top deploy", "either pods or nodes"),
    ],
)
def test_bad_input_gets_advice_and_no_output(ask, line, advice):
    code, out, err = ask(line)
    assert (code, out) == (2, "")
    assert advice in err
