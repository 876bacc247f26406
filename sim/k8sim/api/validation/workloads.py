"""Validation of Deployments, ReplicaSets, StatefulSets and DaemonSets."""

from msgspec.structs import replace

from k8sim.api.validation import names
from k8sim.api.validation.fields import (
    Problems,
    bad,
    barred,
    between,
    each_bad,
    missing,
    not_negative,
    one_of,
)
from k8sim.api.validation.meta import check_count_or_percent, check_selector
from k8sim.api.validation.pods import check_template
from k8sim_events.objects.meta import IntOrPercent
from k8sim_events.objects.pod import PodTemplate
from k8sim_events.objects.selectors import LabelSelector
from k8sim_events.objects.workloads import (
    DaemonSet,
    Deployment,
    DeploymentSpec,
    ReplicaSet,
    RollingUpdate,
    StatefulSet,
    StatefulSetSpec,
    Strategy,
    Workload,
)


def check_workload(workload: Workload) -> Problems:
    spec = workload.spec
    if not isinstance(workload, DaemonSet):
        yield from not_negative("spec.replicas", workload.spec.replicas)
        if workload.spec.replicas > 0:  # the field is an int32
            yield from between("spec.replicas", workload.spec.replicas, 0, 2**31 - 1)
    yield from check_selector("spec.selector", spec.selector)
    if spec.selector.empty:
        kind = "deployment" if isinstance(workload, ReplicaSet) else workload.kind.lower()
        yield bad("spec.selector", spec.selector, f"empty selector is invalid for {kind}")
    yield from check_selects_template("spec", spec.selector, spec.template)
    yield from check_template("spec.template", _as_run(workload))
    pod = spec.template.spec
    yield from one_of("spec.template.spec.restartPolicy", pod.restart_policy, ("Always",))
    if pod.active_deadline_seconds is not None:
        kind = "ReplicaSet" if isinstance(workload, Deployment) else workload.kind
        rule = f"activeDeadlineSeconds in {kind} is not Supported"
        yield barred("spec.template.spec.activeDeadlineSeconds", rule)
    yield from not_negative("spec.minReadySeconds", spec.min_ready_seconds)
    match workload:
        case Deployment():
            yield from _check_deployment(workload.spec)
        case StatefulSet():
            yield from _check_stateful_set(workload.spec)
        case DaemonSet():
            yield from _check_daemon_strategy(workload.spec.update_strategy)


def check_selects_template(path: str, selector: LabelSelector, template: PodTemplate) -> Problems:
    labels = template.metadata.labels
    if not selector.matches(labels):
        rule = "`selector` does not match template `labels`"
        yield bad(f"{path}.template.metadata.labels", dict(sorted(labels.items())) or None, rule)


def _as_run(workload: Workload) -> PodTemplate:
    """The template with the volumes that a StatefulSet adds for its claims."""
    template = workload.spec.template
    if not isinstance(workload, StatefulSet):
        return template
    claims = [claim.name for claim in workload.spec.volume_claim_templates]
    own = [volume for volume in template.spec.volumes if volume.get("name") not in claims]
    volumes = (*own, *({"name": name} for name in dict.fromkeys(claims)))
    return replace(template, spec=replace(template.spec, volumes=volumes))


def _check_deployment(spec: DeploymentSpec) -> Problems:
    path, rolling = "spec.strategy.rollingUpdate", spec.strategy.rolling_update
    yield from one_of("spec.strategy.type", spec.strategy.type, ("Recreate", "RollingUpdate"))
    if rolling and spec.strategy.type == "Recreate":
        yield barred(path, "may not be specified when strategy `type` is 'Recreate'")
    elif rolling:
        yield from _check_pace(path, rolling, surge_capped=False)
        if _is_zero(rolling.max_unavailable) and _is_zero(rolling.max_surge):
            rule = "may not be 0 when `maxSurge` is 0"
            yield bad(f"{path}.maxUnavailable", rolling.max_unavailable, rule)
    yield from not_negative("spec.revisionHistoryLimit", spec.revision_history_limit)
    path, deadline = "spec.progressDeadlineSeconds", spec.progress_deadline_seconds
    yield from not_negative(path, deadline)
    if deadline <= spec.min_ready_seconds:
        yield bad(path, deadline, "must be greater than minReadySeconds")


def _check_stateful_set(spec: StatefulSetSpec) -> Problems:
    path, strategy = "spec.updateStrategy", spec.update_strategy
    if strategy.type == "Recreate":
        yield bad(path, strategy.type, "must be 'RollingUpdate' or 'OnDelete'")
    elif strategy.rolling_update and strategy.type == "OnDelete":
        rule = "only allowed for updateStrategy 'RollingUpdate'"
        yield bad(f"{path}.rollingUpdate", strategy.rolling_update, rule)
    elif strategy.rolling_update:
        yield from not_negative(
            f"{path}.rollingUpdate.partition", strategy.rolling_update.partition
        )
    if spec.ordinals:
        yield from not_negative("spec.ordinals.start", spec.ordinals.start)
    if name := spec.service_name:
        yield from each_bad("spec.serviceName", name, names.dns_label(name))


def _check_daemon_strategy(strategy: Strategy) -> Problems:
    path, rolling = "spec.updateStrategy.rollingUpdate", strategy.rolling_update
    yield from one_of("spec.updateStrategy", strategy.type, ("RollingUpdate", "OnDelete"))
    if not rolling or strategy.type != "RollingUpdate":
        return
    yield from _check_pace(path, rolling, surge_capped=True)
    if _is_zero(rolling.max_unavailable) and _is_zero(rolling.max_surge):
        yield missing(f"{path}.maxUnavailable", "cannot be 0 when maxSurge is 0")
    elif not _is_zero(rolling.max_unavailable) and not _is_zero(rolling.max_surge):
        rule = "may not be set when maxUnavailable is non-zero"
        yield bad(f"{path}.maxSurge", rolling.max_surge, rule)


def _check_pace(path: str, rolling: RollingUpdate, *, surge_capped: bool) -> Problems:
    yield from check_count_or_percent(
        f"{path}.maxUnavailable", rolling.max_unavailable, capped=True
    )
    yield from check_count_or_percent(f"{path}.maxSurge", rolling.max_surge, capped=surge_capped)


def _is_zero(value: IntOrPercent | None) -> bool:
    return not str(value).strip("0%")
