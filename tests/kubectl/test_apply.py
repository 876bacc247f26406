import copy
import json

from k8sim_events.facts.pods import PodCreated, PodDeleted
from k8sim_events.facts.run import StepFailed, StepSucceeded
from k8sim_events.facts.workloads import TemplateChanged
from k8sim_events.views import as_json
from tests.support import deployment, events, node, notices, obj, play, pod, pods, seconds, state

NODE = node("n1", labels={"disk": "ssd"})


def web(run):
    return state(run).objects["Deployment/default/web"]


def dump_of(run):
    cluster = state(run)
    records = [*cluster.pods.values(), *cluster.objects.values()]
    return [as_json(cluster, r) for r in records if r.kind not in ("Namespace", "PriorityClass")]


def test_what_was_set_by_hand_survives_an_apply():
    app = [deployment("web", None)]
    by_hand = [
        "scale deploy/web --replicas=3",
        "rollout restart deploy/web",
        "label deploy/web a=b",
    ]
    for cluster, first in (([NODE], [("0s", app)]), ([NODE, *app], [])):
        run = play(cluster, *first, *(("1m", text) for text in by_hand), ("2m", app))
        assert (web(run).spec.replicas, web(run).labels) == (3, {"a": "b"})
        assert seconds(run, TemplateChanged) == [60]


def test_what_the_file_no_longer_says_goes():
    before, after = deployment("web", 3, nodeSelector={"disk": "ssd"}), deployment("web", None)
    run = play([NODE], ("0s", [before]), ("1m", [after]))
    assert (web(run).spec.replicas, web(run).spec.template.spec.node_selector) == (1, {})


def test_the_starting_cluster_counts_as_applied_but_for_its_replicas():
    before, after = deployment("web", 3, nodeSelector={"disk": "ssd"}), deployment("web", None)
    run = play([NODE, before], ("1m", [after]))
    assert (web(run).spec.replicas, web(run).spec.template.spec.node_selector) == (3, {})


def test_applying_its_source_to_a_dumped_deployment_changes_nothing():
    source = deployment("web", 2)
    dump = dump_of(play([NODE, source], ("1s", "rollout restart deploy/web")))
    run = play(dump, ("1m", [source]))
    assert not events(run, TemplateChanged)
    assert events(run, StepSucceeded)


def test_a_field_taken_from_a_dumped_object_is_noticed():
    dump = dump_of(play([NODE, deployment("web", nodeSelector={"disk": "ssd"})]))
    run = play(dump, ("1m", [deployment("web")]))
    assert web(run).spec.template.spec.node_selector == {}
    assert "apply took from Deployment/default/web" in notices(run)


def test_a_dump_that_is_applied_runs_as_it_did():
    first = play([NODE, node("n2"), deployment("web", 4)])
    run = play([], ("1m", dump_of(first)))
    assert {(p.name, p.node, p.ready) for p in pods(run)} == {
        (p.name, p.node, True) for p in pods(first)
    }
    assert not events(run, PodDeleted)


def test_a_refused_object_does_not_stop_the_rest():
    run = play(
        [NODE], ("1s", [pod("a", namespace="no"), pod("b"), pod("c", priorityClassName="x")])
    )
    assert [each.name for each in pods(run)] == ["b"]
    first, second = events(run, StepFailed)[0].message.splitlines()
    assert first.endswith('namespaces "no" not found')
    assert second.endswith("no PriorityClass with name x was found")


def test_applying_takes_no_time_and_passes_on_what_is_not_simulated():
    scaler = obj("VerticalPodAutoscaler", "web", "autoscaling.k8s.io/v1")
    run = play([NODE], ("1s", [scaler, *(pod(f"p{n}") for n in range(50))]))
    assert seconds(run, PodCreated) == [1] * 50
    assert "VerticalPodAutoscaler is not simulated" in notices(run)


def test_force_replaces_what_cannot_be_changed():
    bigger = {"bigger.json": [pod("solo", cpu="2")]}
    for verb in ("apply", "replace"):
        cluster = [NODE, pod("solo", shutdown="5s")]
        run = play(cluster, ("10s", f"{verb} -f bigger.json --force"), files=copy.deepcopy(bigger))
        assert pods(run)[0].shape.requests["cpu"] == 2000
        assert not events(run, StepFailed)


def test_a_kind_that_is_not_simulated_is_a_notice():
    steps = "delete ingress web", "create secret generic db", "label cm/app a=b"
    run = play([NODE], *(("1s", text) for text in steps))
    assert len(events(run, StepSucceeded)) == 3
    assert "ingress is not simulated" in notices(run)


def test_a_dry_run_changes_nothing():
    run = play([NODE, pod("solo")], ("1s", "delete pod solo --dry-run=server"))
    assert len(pods(run)) == 1


def test_a_selector_that_matches_nothing_is_noticed():
    run = play([NODE], ("1s", "drain -l pool=typo"), ("1s", "delete pods -l app=typo"))
    assert len(events(run, StepSucceeded)) == 2
    assert notices(run).count("matched no object") == 2


def test_apply_takes_from_a_dumps_object_only_what_was_last_applied_to_it():
    def web(*variables, replicas=None, **spec):
        made = deployment("web", replicas, **spec)
        env = [{"name": name, "value": "hunter2"} for name in variables]
        made["spec"]["template"]["spec"]["containers"][0]["env"] = env
        return made

    dumped = web("OLD", "KEPT", "BY_HAND", replicas=3, tolerations=[{"operator": "Exists"}])
    last = json.dumps(web("OLD", "KEPT", replicas=3))
    dumped["metadata"] |= {
        "uid": "1",
        "creationTimestamp": "2026-01-01T00:00:00Z",
        "annotations": {"kubectl.kubernetes.io/last-applied-configuration": last},
    }
    run = play([node("n1"), dumped], ("1m", [web("KEPT")]))
    [pod] = pods(run)  # replicas were in the last file and are not in this one
    assert [variable.name for variable in pod.spec.containers[0].env] == ["KEPT", "BY_HAND"]
    assert pod.spec.tolerations[0].key == ""
    assert "assumed" not in notices(run)
    assert b"hunter2" not in run.log.inputs()


def test_a_forced_replace_in_the_foreground_waits_for_the_old_pods():
    slow = deployment("web", shutdown="20s")
    step = ("1m", "replace -f web.json --force --cascade=foreground")
    run = play([NODE, slow], step, files={"web.json": [slow]})
    assert 80 <= seconds(run, PodCreated)[-1] < 82


def test_apply_sets_back_a_field_that_its_file_states_at_the_default():
    file = deployment("web", terminationGracePeriodSeconds=30, hostPID=False)
    patch = {"spec": {"template": {"spec": {"terminationGracePeriodSeconds": 5, "hostPID": True}}}}
    steps = ("1m", [file]), ("2m", f"patch deploy web -p '{json.dumps(patch)}'"), ("3m", [file])
    run = play([NODE, file], *steps)
    assert seconds(run, TemplateChanged) == [120, 180]
    spec = web(run).spec.template.spec
    assert (spec.termination_grace_period_seconds, spec.host_pid) == (30, False)
