"""A pod's course on its node: admission, volumes, images, init containers, Ready, exit, stop.

Each step ends by setting the next on the agenda, so a pod costs no process of its own.
"""

from functools import partial

from k8sim.engine import Simulation
from k8sim.kubelet import admission, timings
from k8sim.kubelet.ailments import Ailments, waiting
from k8sim.kubelet.attachments import Attachments
from k8sim.kubelet.behaviour import NEVER
from k8sim.kubelet.images import Images
from k8sim.kubelet.meter import Meter
from k8sim.kubelet.plan import Planner
from k8sim.kubelet.pressure import Pressure
from k8sim.kubelet.probes import Prober, probe_lead, readiness_time
from k8sim.kubelet.worker import Agenda, Step, Worker, report_ready
from k8sim_events.durations import LONGEST, MINUTE, SECOND, format_duration
from k8sim_events.facts.containers import (
    ContainerExited,
    ContainerExitedUnseen,
    ContainerRestarted,
    ContainerWaiting,
    InitContainerPassed,
    PodDisplaced,
    PodRebooted,
    PodRejected,
)
from k8sim_events.facts.pods import (
    PodFinished,
    PodLost,
    PodRemoved,
    PodStarted,
    PodUnready,
)
from k8sim_events.facts.probes import ProbeErrored

_REJECTION = SECOND
_BACK_OFF_RESET = 10 * MINUTE


class Lifecycle:
    def __init__(
        self, sim: Simulation, agenda: Agenda, planner: Planner, pressure: Pressure
    ) -> None:
        self._sim = sim
        self._agenda = agenda
        self._planner = planner
        self._ailments = Ailments(sim)
        self.images = Images(sim, agenda, planner, then=self._initialize)
        self.attachments = Attachments(sim, agenda, then=self.images.fetch)
        self.meter = Meter(sim, agenda, pressure, partial(self.exit, code=137, reason="OOMKilled"))
        self.prober = Prober(sim, agenda, planner, self._become_ready, self.exit)

    def begin(self, worker: Worker, cause: int) -> None:
        """The kubelet sees the pod: for the first time, or anew after a power cut."""
        pod, alone = worker.pod, self._sim.control_plane.down
        if alone and not pod.static:  # a kubelet learns of its other pods from the API server
            self._agenda.hold(self.begin, worker, cause)
            return
        if pod.terminating_since is not None:
            self.stop(worker, cause)
            return
        if not worker.admitted and worker.restored and self._adopt(worker, cause):
            return
        if not worker.admitted and not self._admit(worker, cause):
            return
        if pod.ready and not alone:
            self._sim.emit(pod.ref, PodUnready("its containers are starting again"), cause)
        if pod.spec.active_deadline_seconds:
            self.watch_deadline(worker, cause)
        if worker.broken:
            return
        if pod.spec.volumes:
            self.attachments.mount(worker, cause)
        else:
            self.images.fetch(worker, cause)

    def _admit(self, worker: Worker, cause: int) -> bool:
        sim, host = self._sim, worker.host
        if worker.preassigned:
            host.bypassed = True
        if host.bypassed or host.pressure:
            reason, message, victims = admission.judge(worker, sim.state.nodes[host.name])
            if reason:
                # Never at once: a controller that makes the pod again would stop the clock.
                rejected = PodRejected(None, reason, f"Pod was rejected: {message}")
                self._agenda.after(_REJECTION, partial(self._finish, how=rejected), worker, cause)
                return False
            for victim in victims:
                message = "Preempted in order to admit critical pod"
                sim.emit(victim.ref, PodDisplaced(137, "Preempting", message), cause)
        worker.admitted = True
        self._ailments.pass_on(worker, cause)
        return True

    def _adopt(self, worker: Worker, cause: int) -> bool:
        """Take a dump's pod as it is, unless it has yet to come up."""
        pod = worker.pod
        self._ailments.examine(worker, cause)
        main = pod.containers.get(pod.spec.containers[0].name)
        down = main if main and not main.running and pod.phase == "Running" else None
        if not (pod.ready or worker.broken or down):
            worker.admitted = pod.phase == "Running"
            return False
        worker.admitted, worker.ready = True, pod.ready
        self.attachments.adopt(worker, cause)
        self.watch_deadline(worker, cause)
        if down and not worker.broken:  # a scripted crash loop goes on from where it was
            wait = timings.back_off(down.restarts)
            worker.crashes = down.restarts + 1
            left = (down.exited_at or 0) + wait - self._sim.now
            self._agenda.after(max(timings.RESTART, left), self._restart, worker, cause)
        elif pod.phase == "Running" and not waiting(pod):
            self._run(worker, cause)
            if worker.running:
                since = max(pod.started_at or 0, pod.ready_changed_at or -LONGEST)
                # A scenario's run-for counts from 0s, or a dump's old pods would all end at once.
                timed = "sim/run-for" in pod.annotations
                self._await_exit(worker, cause, self._sim.now - since if timed else 0)
        return True

    def _initialize(self, worker: Worker, cause: int, place: int = 0) -> None:
        """Run the init containers from `place` on, and then start the others."""
        pod, plan = worker.pod, worker.plan
        if pod.containers and not place:
            for name in waiting(pod):
                self._sim.emit(pod.ref, ContainerWaiting(name), cause)
        script, inits = plan.script, pod.spec.init_containers
        if place == len(inits) or (script.startup and not script.init):
            self._agenda.then(
                0 if script.startup else plan.defaults.start, self._start, worker, cause
            )
            return
        container = inits[place]
        if container.is_sidecar:
            lead = probe_lead(self._sim, worker, self._sim.now)
            time: int | None = timings.sidecar_time(container, plan.defaults, lead)
        else:
            time = (
                self._planner.draw(script.init, "init", pod) if script.init else plan.defaults.init
            )

        def passed(worker: Worker, cause: int) -> None:
            seq = self._sim.emit(pod.ref, InitContainerPassed(container.name), cause)
            self._initialize(worker, seq, place + 1)

        if time is not None:
            self._agenda.then(time, passed, worker, cause)

    def _start(self, worker: Worker, cause: int) -> None:
        pod = worker.pod
        if pod.started_at is None:
            cause = self._sim.emit(pod.ref, PodStarted(), cause)
        elif not self._sim.settling:
            cause = self._sim.emit(pod.ref, PodRebooted(), cause)
            worker.rebooted = True
        self._warm_up(worker, cause)

    def _run(self, worker: Worker, cause: int) -> None:
        worker.running, worker.started_at = True, self._sim.now
        if worker.plan.curve or worker.host.metered:
            self.meter.follow(worker, cause)  # which may kill it

    def _warm_up(self, worker: Worker, cause: int) -> None:
        self._run(worker, cause)
        if not worker.running:
            return
        plan = worker.plan
        if plan.misprobed:
            self._sim.emit(worker.pod.ref, ProbeErrored(*plan.misprobed), cause)
        if worker.broken or plan.misprobed:
            self._await_exit(worker, cause)
        elif plan.script.answers_after:
            self.prober.start(worker, cause, plan.script.answers_after)
            if plan.script.answers_after == NEVER:
                self._await_exit(worker, cause)
        elif (time := self._startup(worker, cause)) is None:
            self._await_exit(worker, cause)
        else:
            self._agenda.then(time, self._become_ready, worker, cause)

    def _startup(self, worker: Worker, cause: int) -> int | None:
        pod, startup = worker.pod, worker.plan.script.startup
        if startup is None:
            return readiness_time(self._sim, worker)
        time = self._planner.draw(startup, "startup", pod)
        if time and time > timings.patience(pod.spec.containers[0]):
            self._sim.notice(
                f"{pod.workload or pod.ref} has a `startup` longer than its startup or liveness"
                " probe allows, and is taken to answer that probe in time. If it does not, give"
                " `answers-after` in its place, and the probes decide.",
                cause,
            )
        return time

    def _become_ready(self, worker: Worker, cause: int) -> None:
        pod = worker.pod
        if pod.shape.spec.readiness_gates:
            self._sim.notice("Readiness gates are taken to open at once.", cause)
        cause = report_ready(self._sim, worker, cause)
        if worker.plan.script.run_for or worker.plan.script.hangs_after or pod.owners:
            self._await_exit(worker, cause)

    def _await_exit(self, worker: Worker, cause: int, elapsed: int = 0) -> None:
        pod, script = worker.pod, worker.plan.script
        if worker.rebooted:  # it would have exited without the power cut, too
            cause = pod.born
        if script.hangs_after and worker.ready:
            self.prober.await_hang(worker, cause, script.hangs_after)
        if script.run_for:
            time = self._planner.draw(script.run_for, "run-for", pod)
        elif (owner := pod.controller) and owner.kind == "Job":
            time = worker.plan.defaults.job
            span = "until they are stopped" if time is None else f"for {format_duration(time)}"
            self._sim.notice(
                f"The pods of {pod.workload} are taken to run {span};"
                " say how long with `sim/run-for` or the scenario's `pods:` list.",
                cause,
            )
        else:
            return
        if time is not None:
            self._agenda.after(
                max(0, time - elapsed) + self._sim.head_start, self._reach_end, worker, cause
            )

    def _reach_end(self, worker: Worker, cause: int) -> None:
        pod, code = worker.pod, worker.plan.script.exit_code or 0
        if worker.application and worker.application.hangs:
            worker.application.interrupted = self._reach_end
        elif not code and not pod.owners and pod.spec.restart_policy in ("", "Always"):
            self._sim.notice(
                "A pod with no owner Succeeds at the end of its `run-for`. Kubernetes would"
                " restart it, unless its restartPolicy were Never or OnFailure.",
                cause,
            )
            self._finish(worker, cause, PodFinished(0))
        else:
            self.exit(worker, cause, code)

    def exit(self, worker: Worker, cause: int, code: int, reason: str = "") -> None:
        """The main container exits, and the pod's restartPolicy says what follows."""
        sim, pod = self._sim, worker.pod
        policy, name = pod.spec.restart_policy, pod.spec.containers[0].name
        final = policy == "Never" or (policy == "OnFailure" and not code)
        if reason or not final:
            reason = reason or ("Error" if code else "Completed")
            exited = ContainerExitedUnseen if sim.control_plane.down else ContainerExited
            cause = sim.emit(pod.ref, exited(reason=reason, container=name, exit_code=code), cause)
        if final:
            self._finish(worker, cause, PodFinished(code))
            return
        worker.halt()
        self.meter.contention.watch(worker.host, cause)
        self.watch_deadline(worker, cause)
        if sim.now - worker.started_at > _BACK_OFF_RESET:
            worker.crashes = 0
        wait = timings.back_off(worker.crashes)
        worker.crashes += 1
        if wait:
            minutes, seconds = divmod(wait // SECOND, 60)
            message = (
                f"back-off {f'{minutes}m' if minutes else ''}{seconds}s restarting failed"
                f" container={name} pod={pod.name}_{pod.namespace}({pod.uid})"
            )
            sim.emit(pod.ref, ContainerWaiting(name, "CrashLoopBackOff", message), cause)
        self._agenda.after(wait or timings.RESTART, self._restart, worker, cause)

    def _restart(self, worker: Worker, cause: int) -> None:
        restarted = ContainerRestarted(worker.pod.spec.containers[0].name)
        self._warm_up(worker, self._sim.emit(worker.pod.ref, restarted, cause))

    def watch_deadline(self, worker: Worker, cause: int) -> None:
        pod = worker.pod
        if seconds := pod.spec.active_deadline_seconds:
            left = (pod.bound_at or 0) + seconds * SECOND - self._sim.now
            self._agenda.after(max(0, left) + self._sim.head_start, self._expire, worker, cause)

    def _expire(self, worker: Worker, cause: int) -> None:
        message = "Pod was active on the node longer than the specified deadline"
        code = 137 if worker.running else None
        self._finish(worker, cause, PodFinished(code, "DeadlineExceeded", message))

    def _finish(self, worker: Worker, cause: int, how: PodFinished) -> None:
        if self._sim.control_plane.down:
            self.lose(worker, cause, partial(self._finish, how=how))
        else:
            self._sim.emit(worker.pod.ref, how, cause)

    def lose(self, worker: Worker, cause: int, then: Step) -> None:
        """Its containers are down, and `then` must wait until the kubelet can act or report."""
        worker.halt()
        if worker.pod.serving:
            self._sim.emit(worker.pod.ref, PodLost(), cause)
        self._agenda.hold(then, worker, cause)

    def stop(self, worker: Worker, cause: int) -> None:
        """The kubelet sees the deletion, or a later one with less grace."""
        now = self._sim.now
        if worker.stops_at is None:
            worker.stops_at = now + self._shutdown_time(worker, cause)
        worker.stops_at = min(worker.stops_at, now + worker.pod.grace_seconds * SECOND)
        # A dump starts as it was, with its terminating pods still there.
        wait = self._agenda.after if worker.restored else self._agenda.then
        wait(max(0, worker.stops_at - now), self.remove, worker, cause)

    def _shutdown_time(self, worker: Worker, cause: int) -> int:
        pod, plan = worker.pod, worker.plan
        if plan.script.shutdown:
            time = self._planner.draw(plan.script.shutdown, "shutdown", pod)
            return LONGEST if time is None else time
        if worker.running or (worker.restored and not worker.admitted):
            if timings.has_untimed_pre_stop(pod.spec):
                self._sim.notice(
                    "A preStop hook that does not sleep is taken to end at once; say how long its"
                    " pod takes to stop with `shutdown` in the scenario's `pods:` list.",
                    cause,
                )
            return timings.shutdown_time(pod.spec, plan.defaults)
        return plan.defaults.exit

    def remove(self, worker: Worker, cause: int) -> None:
        if self._sim.control_plane.down:
            self._agenda.hold(self.remove, worker, cause)
        elif not worker.pod.removed:
            self._sim.emit(worker.pod.ref, PodRemoved(), cause)
