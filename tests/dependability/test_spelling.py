"""Scenarios as people type them."""

from pathlib import Path

import pytest

import k8sim
from k8sim.kubelet.usage import read_curve
from k8sim.scenario.load import load_inputs
from k8sim_events.durations import DAY, HOUR, MINUTE, parse_duration

POOL = "{count: 2, size: {cpu: 4, memory: 16Gi}}"
NODE = "{apiVersion: v1, kind: Node, metadata: {name: n1}}"


@pytest.fixture
def load(tmp_path):
    (tmp_path / "nodes.yaml").write_text(NODE)

    def read(text):
        (tmp_path / "s.yaml").write_text(f"until: 1h\n{text}")
        return load_inputs(tmp_path / "s.yaml")

    return read


def step(text):
    return f"timeline: [{{at: 1m, {text}}}]"


def pool(text):
    return f"cluster: [{{count: 2, size: {{cpu: 4, memory: 16Gi}}, {text}}}]"


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("cluster: nodes.yaml", "cluster: [nodes.yaml]"),
        (f"cluster: {POOL}", f"cluster: [{POOL}]"),
        ("timeline:\nfaults:\nflags:", ""),
        ("timeline: {at: 1m, sleep: 1s}", step("sleep: 1s")),
        ("Pace: Unlimited", "pace: unlimited"),
        ("flags: {nodeEvictionRate: '0.5'}", "flags: {node-eviction-rate: 0.5}"),
        ("pods: {run_for: 1m, exitCode: 3}", "pods: [{run-for: 1m, exit-code: 3}]"),
        ("expect: {longestOutage: 1m}", "expect: [{longest-outage: 1m}]"),
        (step("fail: {nodes: n1}"), step("fail: {nodes: [n1]}")),
        (step("fail: {kind: PodKill, pods: a}"), step("fail: {kind: pod-kill, pods: [a]}")),
        (step("fail: {selector: {a: b, v: 1.10}}"), step("fail: {selector: 'a=b,v=1.10'}")),
        (step("fail: {selector: {matchLabels: {a: b}}}"), step("fail: {selector: a=b}")),
        (step("fail: {selector: [a=b, c!=d]}"), step("fail: {selector: 'a=b,c!=d'}")),
        (
            step("kubectl: [scale, deploy/a, --replicas, 3]"),
            step("kubectl: scale deploy/a --replicas 3"),
        ),
        (step("kubectl: [cordon n1]"), step("kubectl: cordon n1")),
        (
            step("keep_going: yes, steps: {sleep: 1s}"),
            step("keep-going: true, steps: [{sleep: 1s}]"),
        ),
        (step("name: 1, sleep: 1s"), step("name: '1', sleep: 1s")),
        (pool("zones: [1, 02]"), pool("zones: ['1', '02']")),
        (
            pool("zones: a, taints: 'a=b:NoSchedule'"),
            pool("zones: [a], taints: ['a=b:NoSchedule']"),
        ),
        (pool("max: 3, repairAfter: 5m"), pool("max: 3, repair-after: 5m")),
    ],
)
def test_what_can_mean_only_one_thing_gives_the_clean_result(load, typed, clean):
    assert load(typed).encode() == load(clean).encode()


def test_labels_keep_the_text_that_was_typed(load):
    (made,) = load(pool("labels: {v: 1.10, spot: true, gpu: on, country: no, y: 010}")).pools
    assert made.labels == {"v": "1.10", "spot": "true", "gpu": "on", "country": "no", "y": "010"}


def test_python_callers_may_give_numbers_paths_and_their_own_spelling(tmp_path):
    (tmp_path / "nodes.yaml").write_text(NODE)
    made = {"count": 1, "size": {"cpu": 1, "memory": "1Gi"}, "labels": {"spot": True, "rack": 7}}
    inputs = load_inputs({"until": "1h", "cluster": [Path(tmp_path, "nodes.yaml"), made]})
    assert inputs.pools[0].labels == {"spot": "true", "rack": "7"}
    assert [each.manifest.name for each in inputs.cluster.documents] == ["n1", "node-1"]


@pytest.mark.parametrize(
    ("text", "length"),
    [
        ("15min", 15 * MINUTE),
        ("2H", 2 * HOUR),
        ("1.5 hours", 90 * MINUTE),
        ("1 hr 30 mins", 90 * MINUTE),
        ("2w", 14 * DAY),
        ("1 Year", 365 * DAY),
    ],
)
def test_units_may_be_words(text, length):
    assert parse_duration(text) == length


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        (
            "timeline: [{at: 90, sleep: 1s}]",
            "step 1: '90' is not a duration; give it a unit, as in 90s",
        ),
        (step("sleep: 1.5"), "step 1: '1.5' is not a duration; give it a unit"),
        (step("sleep: 6M"), "step 1: '6M' is not a duration"),
        (step("sleep: 01:30"), "step 1: '01:30' is not a duration"),
        (step("fail: {nodes: 'n1, n2'}"), "timeline[0].fail.nodes: expected a list; write it in"),
        (
            step("kubectl: [cordon n1, drain n1]"),
            "kubectl: a step is one command; list several under",
        ),
        (step("kubectl: drain n1 --timeout=5min"), "kubectl would refuse '5min'; write it as 5m"),
        (step("keep-going: no, keepGoing: yes"), "'keep-going' is there twice"),
        (step("fail: {kind: powr}"), "did you mean 'power'?"),
        (step("each-node: {}, steps: [{each-node: {}, steps: [sleep: 1s]}]"), "inside another"),
        ("timline: []", "did you mean 'timeline'?"),
        ("start: 9999-12-31T23:30:00Z", "start: give a time from the year 1970 to 9000"),
    ],
)
def test_the_rest_is_named_with_its_file_its_place_and_the_fix(load, typed, message):
    with pytest.raises(k8sim.InputError) as refusal:
        load(typed)
    assert str(refusal.value).startswith("s.yaml: ")
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    "text",
    [
        "At , CPU ,Ephemeral_Storage\r\n0s, 250m ,1\r\n1min,1.5,\r\n",
        "\nat,cpu,ephemeral-storage,\n0s,250m,1,\n  \n1m,1.5,,\n,,,\n",
    ],
)
def test_a_usage_file_may_be_as_a_spreadsheet_saves_it(text):
    curve = read_curve(text, "u.csv")
    assert curve.times == [0, MINUTE]
    assert curve.levels == [{"cpu": cpu, "ephemeral-storage": 1} for cpu in (250, 1500)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("at cpu\n0s 1\n", "line 1: .* with commas between them; it has 'at cpu'"),
        ("at,cpu,cpu\n0s,1,2\n", "line 1: the header must be"),
        ("at,cpu\n", "line 1: it has no rows"),
        ("at,cpu\n,1\n", "line 2: its time is missing"),
    ],
)
def test_a_usage_file_that_could_be_misread_is_refused(text, message):
    with pytest.raises(k8sim.InputError, match=message):
        read_curve(text, "u.csv")
