"""What the probes of a main container make of an application that is slow to answer, or hangs.

Follows the prober's doProbe in Kubernetes 1.34. No probe is played: whenever the application
begins or ceases to answer, the time of each verdict is worked out.
"""

from collections.abc import Callable
from functools import partial

from k8sim.engine import Simulation
from k8sim.engine.distributions import Span
from k8sim.kubelet import timings
from k8sim.kubelet.plan import Planner
from k8sim.kubelet.worker import (
    Agenda,
    Application,
    Step,
    Streak,
    Worker,
    report_ready,
    report_unready,
)
from k8sim_events.durations import HOUR, LONGEST, SECOND
from k8sim_events.facts.probes import PodHung, ProbeFailed, ProbeKind
from k8sim_events.objects.container import Probe

_SIGKILL, _SIGTERM = 137, 143
_PAST_STARTS = 20


class Prober:
    def __init__(
        self,
        sim: Simulation,
        agenda: Agenda,
        planner: Planner,
        first_ready: Step,
        leave: Callable[..., object],
    ) -> None:
        """`leave` makes the main container exit with a `code`."""
        self._sim = sim
        self._agenda = agenda
        self._planner = planner
        self._first_ready = first_ready
        self._leave = leave

    def start(self, worker: Worker, cause: int, answers_after: Span) -> None:
        """Its main container has just started."""
        sim, main = self._sim, worker.pod.spec.containers[0]
        draw = partial(self._planner.draw, answers_after, "answers-after", worker.pod)
        if sim.settling:  # it was restarted until one start was quick enough, if any can be
            times = (draw() for _ in range(_PAST_STARTS))
            if any(time is not None and time < timings.patience(main) for time in times):
                self._first_ready(worker, cause)
                return
        time = draw()
        worker.application = Application(
            answers_at=sim.now + (LONGEST if time is None else time),
            prompt_at=sim.now + worker.plan.defaults.probe,
            listening=False,
            started=main.startup_probe is None,
            awaits_ready=time is not None,
        )
        if time is not None:
            self._agenda.after(time, self._listen, worker, cause)
        self._review(worker, cause)

    def await_hang(self, worker: Worker, cause: int, hangs_after: Span) -> None:
        """It has become Ready."""
        sim, application = self._sim, worker.application
        time = self._planner.draw(hangs_after, "hangs-after", worker.pod)
        if time is not None:
            time += max(0, application.answers_at - sim.now) if application else 0
            self._agenda.after(time + sim.head_start, partial(self.hang, why=None), worker, cause)

    def hang(self, worker: Worker, cause: int, why: int | None) -> None:
        """Until the fault `why` is released, or else for as long as its container runs."""
        if worker.application is None and worker.ready:
            worker.application = Application()
        application = worker.application
        if application and application.listening:
            answered = application.answers
            application.hangs.add(why)
            if answered:
                self._review(worker, self._sim.emit(worker.pod.ref, PodHung(), cause))

    def release(self, worker: Worker, cause: int, why: int) -> None:
        application = worker.application
        if application and why in application.hangs:
            application.hangs.remove(why)
            if application.answers:
                application.reviews += 1
                self._agenda.after(0, self._review, worker, cause)
                if interrupted := application.interrupted:
                    application.interrupted = None
                    self._agenda.after(0, interrupted, worker, cause)

    def _listen(self, worker: Worker, cause: int) -> None:
        if (application := worker.application) and not application.killed:
            application.listening = True
            self._review(worker, cause)

    def _review(self, worker: Worker, cause: int) -> None:
        """Forget the verdicts that were due, and set those that follow if nothing changes."""
        application, main = worker.application, worker.pod.spec.containers[0]
        if application is None or application.killed:
            return
        application.reviews += 1
        review = application.reviews

        def at(time: int, step: Step) -> None:
            def unless_reviewed(worker: Worker, cause: int) -> None:
                if application.reviews == review:
                    step(worker, cause)

            self._agenda.after(max(0, time - self._sim.now), unless_reviewed, worker, cause)

        def fails(kind: ProbeKind, probe: Probe | None) -> bool:
            if probe is None:
                return False
            if self._passes(worker, application, probe, cause):
                if streak := application.streaks.get(kind):
                    streak.broken_at = min(streak.broken_at, self._next(worker, probe))
                return False
            if not timings.missing_port(main, probe):
                verdict = partial(self._fail, application, kind, probe)
                at(self._verdict_time(worker, application, kind, probe), verdict)
            return True

        if main.startup_probe and not application.started:
            if not fails("Startup", main.startup_probe):
                at(self._next(worker, main.startup_probe), partial(self._pass_startup, application))
            return
        fails("Liveness", main.liveness_probe)
        if not fails("Readiness", main.readiness_probe):
            time = self._ready_time(worker, application, main.readiness_probe)
            if self._sim.settling:
                self._pass_readiness(application, worker, cause)
            else:
                at(time, partial(self._pass_readiness, application))

    def _passes(self, worker: Worker, application: Application, probe: Probe, cause: int) -> bool:
        if application.hangs and probe.tcp_socket:
            self._sim.notice(
                f"A tcpSocket probe of {worker.pod.workload or worker.pod.ref} passed while it"
                " hung, since the kernel still accepts connections. An httpGet probe would fail.",
                cause,
            )
            return True
        return application.answers

    def _next(self, worker: Worker, probe: Probe) -> int:
        started = worker.started_at  # a probe that is due just then finds nothing to ask
        lead = probe_lead(self._sim, worker, started)
        return started + timings.next_try(probe, max(1, self._sim.now - started), lead)

    def _verdict_time(
        self, worker: Worker, application: Application, kind: ProbeKind, probe: Probe
    ) -> int:
        """The count of failures goes on through a respite that no try fell in."""
        streak = application.streaks.get(kind)
        if streak and self._sim.now < min(streak.verdict_at, streak.broken_at):
            time = streak.verdict_at
        else:
            time = self._failure_time(worker, application, probe)
        application.streaks[kind] = Streak(time)
        return time

    def _failure_time(self, worker: Worker, application: Application, probe: Probe) -> int:
        """A closed port refuses at once, and a hung application lets each probe time out."""
        wait = probe.timeout_seconds * SECOND if application.listening else 0
        between = max(wait, timings.period(probe))
        return self._next(worker, probe) + (probe.failure_threshold - 1) * between + wait

    def _ready_time(self, worker: Worker, application: Application, probe: Probe | None) -> int:
        now = self._sim.now
        if worker.ready:
            return now
        if probe:
            prompted = application.prompt_at >= max(now, _first_chance(worker, probe))
            first = application.prompt_at if prompted else self._next(worker, probe)
            now = first + (probe.success_threshold - 1) * timings.period(probe)
        return max(now, worker.started_at + readiness_time(self._sim, worker))

    def _pass_startup(self, application: Application, worker: Worker, cause: int) -> None:
        application.started, application.prompt_at = True, self._sim.now
        self._review(worker, cause)

    def _pass_readiness(self, application: Application, worker: Worker, cause: int) -> None:
        if application.awaits_ready:
            application.awaits_ready = False
            self._first_ready(worker, cause)
        else:
            report_ready(self._sim, worker, cause)

    def _fail(
        self, application: Application, kind: ProbeKind, probe: Probe, worker: Worker, cause: int
    ) -> None:
        pod = worker.pod
        problem = "it timed out" if application.listening else "it does not answer yet"
        failed = ProbeFailed(pod.spec.containers[0].name, kind, probe.failure_threshold, problem)
        cause = self._sim.emit(pod.ref, failed, cause)
        if kind == "Readiness":
            report_unready(self._sim, worker, cause, "its readiness probe failed")
        else:
            application.killed = True
            self._kill(worker, cause, probe)

    def _kill(self, worker: Worker, cause: int, probe: Probe) -> None:
        """As in a deletion: the preStop hook, SIGTERM, and SIGKILL when the grace is over."""
        pod, plan = worker.pod, worker.plan
        time: int | None = timings.stop_time(pod.spec.containers[0], plan.defaults)
        if plan.script.shutdown:
            time = self._planner.draw(plan.script.shutdown, "shutdown", pod)
        seconds = probe.termination_grace_period_seconds
        grace = (seconds or pod.spec.termination_grace_period_seconds) * SECOND
        time, code = (grace, _SIGKILL) if time is None or time > grace else (time, _SIGTERM)
        self._agenda.after(time, partial(self._leave, code=code), worker, cause)


def probe_lead(sim: Simulation, worker: Worker, time: int) -> int:
    """How long its probes' periods have counted by `time`: since the kubelet took the pod."""
    if sim.settling:
        return 0
    if worker.taken_at is None:
        worker.taken_at = sim.fresh_stream(f"probes/{worker.pod.ref}").randrange(HOUR)
    return time - worker.taken_at


def readiness_time(sim: Simulation, worker: Worker) -> int:
    """From its start to Ready, if its application is no slower than the default."""
    plan = worker.plan
    if not plan.watched:
        return 0
    lead = probe_lead(sim, worker, worker.started_at)
    return max(timings.readiness_time(each, plan.defaults, lead) for each in plan.watched)


def _first_chance(worker: Worker, probe: Probe) -> int:
    """A probe that is due just as its container starts finds nothing to ask."""
    return worker.started_at + max(1, probe.initial_delay_seconds * SECOND)
