"""Validation of Jobs and CronJobs."""

from k8sim.api.defaults import generated_labels
from k8sim.api.validation.fields import Problems, bad, indexed, missing, not_negative, one_of
from k8sim.api.validation.meta import check_selector
from k8sim.api.validation.pods import check_template
from k8sim.api.validation.workloads import check_selects_template
from k8sim_events.objects.batch import CronJob, Job, JobSpec, PodFailureRule
from k8sim_events.objects.schedule import Schedule

_LONGEST_CRON_NAME = 52  # the controller adds 11 characters


def check_job(job: Job) -> Problems:
    spec = job.spec
    if spec.selector is None:
        yield missing("spec.selector")
    else:
        if not spec.manual_selector and not spec.selector.matches(generated_labels(job)):
            yield bad("spec.selector", spec.selector, "`selector` not auto-generated")
        yield from check_selector("spec.selector", spec.selector)
        yield from check_selects_template("spec", spec.selector, spec.template)
    yield from _check_spec("spec", spec)


def check_cron_job(cron_job: CronJob) -> Problems:
    spec = cron_job.spec
    yield from _check_schedule(spec.schedule, spec.time_zone)
    yield from not_negative("spec.startingDeadlineSeconds", spec.starting_deadline_seconds)
    path, job = "spec.jobTemplate.spec", spec.job_template.spec
    yield from _check_spec(path, job)
    if job.selector is not None:
        yield bad(f"{path}.selector", job.selector, "`selector` will be auto-generated")
    yield from not_negative("spec.successfulJobsHistoryLimit", spec.successful_jobs_history_limit)
    yield from not_negative("spec.failedJobsHistoryLimit", spec.failed_jobs_history_limit)
    if len(cron_job.name) > _LONGEST_CRON_NAME:
        rule = f"must be no more than {_LONGEST_CRON_NAME} characters"
        yield bad("metadata.name", cron_job.name, rule)


def _check_schedule(schedule: str, zone: str | None) -> Problems:
    if not schedule:
        yield missing("spec.schedule")
    elif fault := _schedule_fault(schedule, None):
        yield bad("spec.schedule", schedule, fault)
    elif "TZ" in schedule:
        rule = "cannot use TZ or CRON_TZ in schedule, use timeZone field instead"
        yield bad("spec.schedule", schedule, rule)
    if zone == "":
        yield bad("spec.timeZone", zone, "timeZone must be nil or non-empty string")
    elif fault := _schedule_fault("@daily", zone):
        yield bad("spec.timeZone", zone, fault)


def _schedule_fault(schedule: str, zone: str | None) -> str:
    try:
        Schedule(schedule, zone)
    except ValueError as error:
        return str(error)
    return ""


def _check_spec(path: str, spec: JobSpec) -> Problems:
    for field, value in (
        ("parallelism", spec.parallelism),
        ("completions", spec.completions),
        ("activeDeadlineSeconds", spec.active_deadline_seconds),
        ("backoffLimit", spec.backoff_limit),
        ("ttlSecondsAfterFinished", spec.ttl_seconds_after_finished),
        ("backoffLimitPerIndex", spec.backoff_limit_per_index),
        ("maxFailedIndexes", spec.max_failed_indexes),
    ):
        yield from not_negative(f"{path}.{field}", value)
    yield from _check_indexing(path, spec)
    pod = spec.template.spec
    if spec.pod_failure_policy:
        for at, rule in indexed(f"{path}.podFailurePolicy.rules", spec.pod_failure_policy.rules):
            yield from _check_failure_rule(at, rule, spec)
        if policy := spec.pod_replacement_policy:
            yield from one_of(f"{path}.podReplacementPolicy", policy, ("Failed",))
    yield from check_template(f"{path}.template", spec.template)
    at = f"{path}.template.spec.restartPolicy"
    if pod.restart_policy == "Always":
        yield missing(at, 'valid values: "OnFailure", "Never"')
    elif pod.restart_policy != "Never" and spec.pod_failure_policy:
        rule_text = 'only "Never" is supported when podFailurePolicy is specified'
        yield bad(at, pod.restart_policy, rule_text)


def _check_indexing(path: str, spec: JobSpec) -> Problems:
    if spec.max_failed_indexes is not None and spec.backoff_limit_per_index is None:
        yield missing(f"{path}.backoffLimitPerIndex", "when maxFailedIndexes is specified")
    if spec.completion_mode != "Indexed":
        for field, value in (
            ("backoffLimitPerIndex", spec.backoff_limit_per_index),
            ("maxFailedIndexes", spec.max_failed_indexes),
            ("successPolicy", spec.success_policy),
        ):
            if value is not None:
                yield bad(f"{path}.{field}", value, "requires indexed completion mode")
        return
    if spec.completions is None:
        yield missing(f"{path}.completions", "when completion mode is Indexed")
    elif (spec.max_failed_indexes or 0) > spec.completions:
        rule = "must be less than or equal to completions"
        yield bad(f"{path}.maxFailedIndexes", spec.max_failed_indexes, rule)
    if spec.success_policy:
        yield from _check_success_rules(f"{path}.successPolicy.rules", spec)


def _check_success_rules(path: str, spec: JobSpec) -> Problems:
    rules = spec.success_policy.rules if spec.success_policy else ()
    if not rules:
        yield missing(
            path, "at least one rules must be specified when the successPolicy is specified"
        )
    total = spec.completions or 0
    for at, rule in indexed(path, rules):
        if rule.succeeded_count is None and rule.succeeded_indexes is None:
            yield missing(
                at, "at least one of succeededCount or succeededIndexes must be specified"
            )
        if rule.succeeded_indexes and (fault := _index_fault(rule.succeeded_indexes, total)):
            text = f"error parsing succeededIndexes: {fault}"
            yield bad(f"{at}.succeededIndexes", rule.succeeded_indexes, text)
        yield from not_negative(f"{at}.succeededCount", rule.succeeded_count)
        if (rule.succeeded_count or 0) > total:
            text = f"must be less than or equal to {total} (the number of specified completions)"
            yield bad(f"{at}.succeededCount", rule.succeeded_count, text)


def _index_fault(indexes: str, completions: int) -> str:
    """What is wrong with a list such as `1,3-5`."""
    last = -1
    for interval in indexes.split(","):
        if interval.count("-") > 1:
            return f'the fragment "{interval}" has more than two parts'
        for text in interval.split("-"):
            if not text.isdecimal() or len(text) > 18:
                return f'cannot convert string to integer for index: "{text}"'
            if int(text) >= completions:
                return f'too large index: "{text}"'
            if int(text) <= last:
                return f"non-increasing order, previous: {last}, current: {text}"
            last = int(text)
    return ""


def _check_failure_rule(path: str, rule: PodFailureRule, spec: JobSpec) -> Problems:
    if rule.action == "FailIndex" and spec.backoff_limit_per_index is None:
        yield bad(f"{path}.action", rule.action, "requires the backoffLimitPerIndex to be set")
    if codes := rule.on_exit_codes:
        pod, at = spec.template.spec, f"{path}.onExitCodes"
        if codes.container_name not in (
            None,
            *(c.name for c in pod.containers + pod.init_containers),
        ):
            text = "must be one of the container or initContainer names in the pod template"
            yield bad(f"{at}.containerName", codes.container_name, text)
        if not codes.values:
            yield bad(f"{at}.values", codes.values, "at least one value is required")
        for place, code in indexed(f"{at}.values", codes.values):
            if codes.operator == "In" and not code:
                yield bad(place, code, "must not be 0 for the In operator")
        if list(codes.values) != sorted(codes.values):
            yield bad(f"{at}.values", codes.values, "must be ordered")
    if bool(rule.on_exit_codes) == bool(rule.on_pod_conditions):
        which, verdict = ("both", "not supported") if codes else ("one of", "required")
        text = f"specifying {which} OnExitCodes and OnPodConditions is {verdict}"
        yield f"{path}: Invalid value: {text}"
