from datetime import datetime

import pytest

from k8sim_events.facts.jobs import JobPostponed, JobScheduled, JobSkipped
from k8sim_events.objects.batch import Job
from k8sim_events.objects.schedule import Schedule
from tests.controllers.workload_support import NODES, chain, find, job_spec, patch
from tests.support import events, obj, play, pods, seconds, state


def cron(schedule="* * * * *", run_for="10s", exit_code=0, **spec):
    template = {"spec": job_spec(run_for, exit_code, backoffLimit=0)}
    return obj(
        "CronJob", "tick", "batch/v1", spec={"schedule": schedule, "jobTemplate": template, **spec}
    )


def runs(run):
    return [int(time) for time in seconds(run, JobScheduled)]


def skipped(run):
    return [(event.first // 10**6, event.last // 10**6) for event in events(run, JobSkipped)]


def test_jobs_are_named_for_their_minute_and_only_the_latest_are_kept():
    run = play([*NODES, cron()], until="5h30s")
    first = int(state(run).start.timestamp()) // 60
    assert runs(run) == list(range(60, 18001, 60))
    assert [job.name for job in state(run).all(Job)] == [
        f"tick-{first + n}" for n in (298, 299, 300)
    ]
    assert len(pods(run)) == 3
    assert len(chain(run, events(run, JobScheduled)[-1])) <= 2
    status = find(run, "CronJob", "tick").status
    assert (status.last_successful_time - status.last_schedule_time).seconds == 11


def test_one_failed_job_is_kept():
    assert len(state(play([*NODES, cron(exit_code=1)], until="330s")).all(Job)) == 1


def test_forbid_puts_a_run_off_and_then_starts_only_the_latest():
    run = play([*NODES, cron(run_for="150s", concurrencyPolicy="Forbid")], until="4m")
    assert runs(run) == [60, 211]
    assert [event.due for event in events(run, JobScheduled)] == [60e6, 180e6]
    assert skipped(run) == [(120, 120)]


def test_a_run_that_is_put_off_past_its_deadline_is_missed():
    late = cron(run_for="90s", concurrencyPolicy="Forbid", startingDeadlineSeconds=20)
    run = play([*NODES, late], until="200s")
    assert runs(run) == [60, 180]
    assert skipped(run) == [(120, 120)]


def test_a_job_that_never_ends_holds_a_forbidding_cron_job_at_no_cost():
    run = play([cron(concurrencyPolicy="Forbid")], until="3650d")
    assert runs(run) == [60]
    assert len(events(run, JobPostponed)) == 1


def test_replace_deletes_the_job_that_still_runs():
    run = play([*NODES, cron(run_for="1h", concurrencyPolicy="Replace")], until="200s")
    assert runs(run) == [60, 120, 180]
    assert len(state(run).all(Job)) == len(pods(run)) == 1


def test_a_cron_job_suspended_for_a_year_makes_up_one_run():
    run = play(
        [*NODES, cron(suspend=True)], ("365d30s", patch("cj/tick", suspend=False)), until="365d50s"
    )
    assert runs(run) == [365 * 86400 + 30]
    assert skipped(run) == [(60, 365 * 86400 - 60)]


def test_the_time_zone_is_honoured():
    run = play([*NODES, cron("0 12 * * *", timeZone="Asia/Kolkata")], until="1d")
    assert runs(run) == [6.5 * 3600]


@pytest.mark.parametrize(
    ("text", "zone", "times"),
    [
        ("@weekly", None, ["01-01T00:00", "01-04T00:00", "01-11T00:00"]),
        ("@every 90m", None, ["01-01T00:07", "01-01T01:37", "01-01T03:07"]),
        ("0 0 ? FEB MON-FRI/4", None, ["01-01T00:00", "02-02T00:00", "02-06T00:00", "02-09T00:00"]),
        # A stepped day is no longer a star, so either field may match.
        ("0 0 */10 * MON", None, ["01-01T00:00", "01-05T00:00", "01-11T00:00", "01-12T00:00"]),
        # 02:30 is passed over when summer time begins, and comes twice when it ends.
        ("30 2 * * *", "Europe/Berlin", ["03-28T01:30", "03-30T00:30"]),
        ("TZ=Europe/Berlin 30 2 * * *", None, ["10-24T00:30", "10-25T00:30", "10-25T01:30"]),
    ],
)
def test_schedules_read_as_in_kubernetes(text, zone, times):
    schedule = Schedule(text, zone)
    moments = [datetime.fromisoformat(f"2026-{time}Z") for time in times]
    assert [schedule.after(moment) for moment in moments[:-1]] == moments[1:]
    assert schedule.latest(moments[0], moments[-1]) == moments[-1]


def test_a_date_that_does_not_exist_never_comes():
    assert runs(play([cron("0 0 30 2 *")], until="800d")) == []


@pytest.mark.parametrize("text", ["* * * *", "61 * * * *", "0 0 L * *", "0 0 * * 7", "@every x"])
def test_what_kubernetes_cannot_read_is_refused(text):
    with pytest.raises(ValueError, match=r"fields|bad minute|days of|duration"):
        Schedule(text)
