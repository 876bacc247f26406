"""The times that follow from a manifest, and the defaults for what it cannot say."""

from typing import NamedTuple

from k8sim.engine.periods import BackOff, on_grid
from k8sim_events.durations import LONGEST, MINUTE, SECOND, parse_duration
from k8sim_events.errors import InputError
from k8sim_events.objects.container import Container, Handler, Probe
from k8sim_events.objects.pod import PodSpec

RESTART = SECOND
BACK_OFF = BackOff(10 * SECOND, 5 * MINUTE)


class Defaults(NamedTuple):
    attach: int
    """For a disk to be attached, or detached."""
    pull: int
    """For an image of unknown size."""
    init: int
    """For an init container to run."""
    start: int
    """For a container to be created and started."""
    probe: int
    """For a started container to be able to answer its probes."""
    exit: int
    """For a container to obey SIGTERM."""
    job: int | None
    """For a Job's pod to do its work. None is for ever."""


USUAL = Defaults(
    attach=5 * SECOND,
    pull=5 * SECOND,
    init=2 * SECOND,
    start=SECOND,
    probe=SECOND,
    exit=SECOND,
    job=MINUTE,
)
SCRIPTED = Defaults(0, 0, 0, 0, 0, 0, job=None)
"""A pod whose annotations give times takes no others than those that its manifest states."""


def back_off(failures: int) -> int:
    """For crashes and failed pulls alike: 10 s, doubling to 5 minutes."""
    return BACK_OFF.after(failures) if failures else 0


def pull_time(size_bytes: int) -> int:
    """Two seconds, and 50 MB a second."""
    return 2 * SECOND + size_bytes // 50


def sidecar_time(sidecar: Container, defaults: Defaults, lead: int) -> int:
    """How long a sidecar holds up the containers that follow it."""
    return defaults.start + _started(sidecar, defaults, lead + defaults.start)


def watched(spec: PodSpec) -> tuple[Container, ...]:
    """The containers that take time to be ready."""
    lasting = spec.lasting_containers if spec.init_containers else spec.containers
    return tuple(c for c in lasting if c.lifecycle or c.startup_probe or c.readiness_probe)


def readiness_time(container: Container, defaults: Defaults, lead: int) -> int:
    """From the start of the app containers until this one is ready."""
    started = 0 if container.is_sidecar else _started(container, defaults, lead)
    probe = container.readiness_probe
    if probe is None:
        return started
    first = max(started, defaults.probe)  # it is tried out of turn then, if its delay is over
    if first < probe.initial_delay_seconds * SECOND:
        first = next_try(probe, first, lead)
    return first + max(0, probe.success_threshold - 1) * period(probe)


def next_try(probe: Probe, earliest: int, lead: int) -> int:
    """From its container's start, which was `lead` after the probe's periods began to count."""
    return on_grid(max(earliest, probe.initial_delay_seconds * SECOND), -lead, period(probe))


def patience(container: Container) -> int:
    """How long its probes let a container go without answering before they kill it."""
    probe = container.startup_probe or container.liveness_probe
    if probe is None:
        return LONGEST
    return probe.initial_delay_seconds * SECOND + probe.failure_threshold * period(probe)


def missing_port(container: Container, probe: Probe) -> str:
    """The name by which a probe asks for a port, if its container has none of that name."""
    action = probe.http_get or probe.tcp_socket
    port = action.get("port") if isinstance(action, dict) else None
    if not isinstance(port, str) or any(each.name == port for each in container.ports):
        return ""
    return "" if port.isdigit() else port


def stop_time(container: Container, defaults: Defaults) -> int:
    return _pre_stop(container) + defaults.exit


def shutdown_time(spec: PodSpec, defaults: Defaults) -> int:
    """All preStop hooks begin at once. Sidecars then stop after the app, last first."""
    time = max(stop_time(container, defaults) for container in spec.containers)
    for container in reversed(spec.init_containers):
        if container.is_sidecar:
            time = max(time, _pre_stop(container)) + defaults.exit
    return time


def has_untimed_pre_stop(spec: PodSpec) -> bool:
    hooks = (each.lifecycle.pre_stop for each in spec.lasting_containers if each.lifecycle)
    return any(hook and not hook.sleep and not _sleep(hook) for hook in hooks)


def _started(container: Container, defaults: Defaults, lead: int) -> int:
    hook, probe = _post_start(container), container.startup_probe
    return next_try(probe, max(hook, defaults.probe), lead) if probe else hook


def period(probe: Probe) -> int:
    return (probe.period_seconds or 10) * SECOND


def _post_start(container: Container) -> int:
    return _sleep(container.lifecycle.post_start) if container.lifecycle else 0


def _pre_stop(container: Container) -> int:
    return _sleep(container.lifecycle.pre_stop) if container.lifecycle else 0


def _sleep(hook: Handler | None) -> int:
    """Redaction leaves a hook's command as `sleep N` if it sleeps. Any other takes no time."""
    if hook and hook.sleep:
        return max(0, hook.sleep.seconds) * SECOND
    command = hook.exec.command if hook and hook.exec else ()
    if len(command) < 2 or command[0] != "sleep":
        return 0
    try:
        return parse_duration(command[1] if command[1][-1:].isalpha() else f"{command[1]}s")
    except InputError:  # such as `sleep infinity`, which only the grace period ends
        return LONGEST
