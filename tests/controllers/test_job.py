import pytest
from hypothesis import given
from hypothesis import strategies as st

from k8sim_events.facts.jobs import JobCompleted, JobFailed, JobPodCounted, JobSuspended
from k8sim_events.facts.pods import PodCreated
from k8sim_events.facts.run import NoticeRaised
from k8sim_events.objects.batch import parse_indexes, with_index
from tests.controllers.workload_support import NODES, chain, find, job, patch, quota
from tests.support import events, play, pods, seconds

DISRUPTED = {"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget"}]}


def play_job(*steps, until="1h", **options):
    return play(NODES, ("0s", [job(**options)]), *steps, until=until)


def status(run):
    return find(run, "Job", "work").status


def starts(run):
    return [int(time) for time in seconds(run, PodCreated)]


def failure(run):
    (failed,) = events(run, JobFailed)
    return int(failed.time / 1e6), failed.reason


def on_exit(action, *codes):
    return {"rules": [{"action": action, "onExitCodes": {"operator": "In", "values": codes}}]}


def test_pods_run_in_waves_a_second_apart_until_enough_have_succeeded():
    run = play_job(completions=5, parallelism=2)
    assert starts(run) == [0, 0, 11, 11, 22]
    assert seconds(run, JobCompleted) == [pytest.approx(33, abs=0.2)]
    assert (status(run).succeeded, status(run).failed) == (5, 0)


def test_without_completions_the_first_success_ends_the_work_queue():
    run = play_job(parallelism=3)
    assert starts(run) == [0, 0, 0]
    assert status(run).succeeded == 3
    assert events(run, JobCompleted)


def test_failures_back_off_until_they_pass_the_limit():
    run = play_job(exit_code=1, backoffLimit=3)
    assert starts(run) == [0, 20, 50, 100]
    assert failure(run) == (111, "BackoffLimitExceeded")
    assert status(run).failed == 4
    assert chain(run, events(run, PodCreated)[1])[0] == "PodFinished"


def test_restarts_in_place_count_against_the_limit():
    run = play_job(exit_code=1, restart="OnFailure", backoffLimit=2)
    assert starts(run) == [0]
    assert failure(run)[1] == "BackoffLimitExceeded"
    assert pods(run) == []


def test_a_job_past_its_deadline_fails_once_its_pods_have_stopped():
    run = play_job(run_for="1h", shutdown="20s", activeDeadlineSeconds=60)
    assert failure(run) == (81, "DeadlineExceeded")
    assert status(run).failed == 1


def test_an_eviction_is_a_failure_unless_the_policy_ignores_it():
    drain = ("1m", "drain n1 n2 n3"), ("3m", "uncordon n1")
    options = {"run_for": "5m", "shutdown": "20s", "backoffLimit": 0}
    assert failure(play_job(*drain, **options))[1] == "BackoffLimitExceeded"
    run = play_job(*drain, **options, podFailurePolicy={"rules": [DISRUPTED]})
    assert [event.outcome for event in events(run, JobPodCounted)] == ["ignored", "succeeded"]
    assert starts(run) == [0, 90]
    assert chain(run, events(run, PodCreated)[1])[0] == "PodEvicted"


@pytest.mark.parametrize(("policy", "replaced"), [("TerminatingOrFailed", 70), ("Failed", 95)])
def test_the_replacement_policy_says_whether_to_wait_for_the_old_pod(policy, replaced):
    delete = ("1m", "delete pod -l app=work")
    run = play_job(delete, run_for="5m", shutdown="25s", podReplacementPolicy=policy)
    assert starts(run) == [0, replaced]


def test_a_fatal_exit_code_fails_the_job_at_once():
    run = play_job(exit_code=42, podFailurePolicy=on_exit("FailJob", 42))
    assert failure(run) == (11, "PodFailurePolicy")
    ending = "failed with exit code 42 matching FailJob rule at index 0"
    assert events(run, JobFailed)[0].message.endswith(ending)


def test_an_indexed_job_fills_the_lowest_free_index():
    lose = ("5s", "delete pod -l batch.kubernetes.io/job-completion-index=1")
    run = play_job(lose, completionMode="Indexed", completions=4, parallelism=2)
    assert [event.subject.split("-")[1] for event in events(run, PodCreated)] == list("01123")
    assert (status(run).completed_indexes, status(run).failed) == ("0-3", 1)


def test_an_indexed_job_can_shrink_and_grow_again():
    def resize(size):
        return patch("job/work", completions=size, parallelism=size)

    run = play_job(
        ("5s", "delete pod -l batch.kubernetes.io/job-completion-index=0"),
        ("13s", resize(2)),
        ("16s", resize(3)),
        completionMode="Indexed",
        completions=4,
        parallelism=4,
    )
    assert find(run, "Job", "work", "14s").status.completed_indexes == "1"
    assert [event.subject.split("-")[1] for event in events(run, PodCreated)] == list("012302")
    assert (status(run).completed_indexes, status(run).succeeded) == ("0-2", 3)


def test_each_index_has_its_own_back_off_and_limit():
    options = {"completionMode": "Indexed", "completions": 3, "backoffLimitPerIndex": 1}
    run = play_job(exit_code=1, **options)
    assert starts(run) == [0, 20, 31, 51, 62, 82]
    assert (failure(run)[1], status(run).failed_indexes) == ("FailedIndexes", "0-2")
    run = play_job(
        exit_code=7, maxFailedIndexes=1, podFailurePolicy=on_exit("FailIndex", 7), **options
    )
    assert failure(run) == (22, "MaxFailedIndexesExceeded")


def test_a_success_policy_ends_the_job_early_and_blames_no_pod():
    policy = {"rules": [{"succeededIndexes": "0,2"}]}
    run = play_job(completionMode="Indexed", completions=9, successPolicy=policy)
    assert [event.reason for event in events(run, JobCompleted)] == ["SuccessPolicy"]
    assert (status(run).completed_indexes, status(run).failed) == ("0-2", 0)


def test_suspending_is_no_failure_and_resuming_restarts_the_deadline():
    run = play_job(
        ("30s", patch("job/work", suspend=True)),
        ("55s", patch("job/work", suspend=False)),
        run_for="50s",
        backoffLimit=0,
        activeDeadlineSeconds=60,
    )
    assert seconds(run, JobSuspended) == [30]
    assert starts(run) == [0, 55]
    assert (status(run).succeeded, status(run).failed) == (1, 0)


def test_a_job_that_is_resumed_past_its_first_deadline_fails():
    steps = ("30s", patch("job/work", suspend=True)), ("10m", patch("job/work", suspend=False))
    run = play_job(*steps, run_for="50s", activeDeadlineSeconds=60)
    assert failure(run) == (600, "DeadlineExceeded")


def test_a_finished_job_and_its_pods_go_after_their_time_to_live():
    run = play_job(ttlSecondsAfterFinished=100)
    assert find(run, "Job", "work", "110s")
    assert not find(run, "Job", "work", "112s")
    assert pods(run) == []


def test_a_job_works_its_way_through_a_quota():
    run = play([*NODES, quota(pods="1")], ("0s", [job(completions=3, parallelism=3)]))
    assert status(run).succeeded == 3
    assert len(starts(run)) == len(set(starts(run))) == 3


def test_a_job_of_another_controller_is_named_and_left_alone():
    run = play_job(managedBy="kueue.x-k8s.io/multikueue")
    assert starts(run) == []
    [notice] = events(run, NoticeRaised)
    assert "multikueue get no pods" in notice.message


@given(st.lists(st.integers(0, 15)))
def test_indexes_are_written_alike_in_whatever_order_they_finish(indexes):
    text = in_order = ""
    for index, lowest in zip(indexes, sorted(indexes), strict=True):
        text, in_order = with_index(text, index), with_index(in_order, lowest)
    assert text == in_order
    assert [index for span in parse_indexes(text) for index in span] == sorted(set(indexes))
