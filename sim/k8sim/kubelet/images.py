"""Image pulls: one at a time on each node, as `serializeImagePulls` has it by default."""

from k8sim.engine import Simulation
from k8sim.engine.periods import on_grid
from k8sim.kubelet.behaviour import NEVER
from k8sim.kubelet.image_names import full_name, image_matches
from k8sim.kubelet.plan import Planner, Pull
from k8sim.kubelet.timings import BACK_OFF, back_off, pull_time
from k8sim.kubelet.worker import Agenda, Host, Step, Worker
from k8sim_events.durations import LONGEST
from k8sim_events.facts.containers import ContainerWaiting, ImagePulled
from k8sim_events.objects.fit import with_tag
from k8sim_events.objects.node import Node


class Images:
    def __init__(self, sim: Simulation, agenda: Agenda, planner: Planner, then: Step) -> None:
        """`then` follows once a pod's node has all of its images."""
        self._sim = sim
        self._agenda = agenda
        self._planner = planner
        self._then = then
        self._known: dict[str, tuple[str, int]] = {}  # by full name: as listed, and the size
        self._outages: list[tuple[str, int, int]] = []  # pattern, end, cause

    def take_stock(self, host: Host, node: Node) -> None:
        """Note the images that a node comes with. Their sizes hold for other nodes too."""
        host.images = set()
        for image in node.status.images:
            for listed in image.names:
                host.images.add(full_name(listed))
                if image.size_bytes:
                    self._known[full_name(listed)] = listed, image.size_bytes

    def fail(self, pattern: str, duration: int | None, cause: int) -> None:
        now = self._sim.now
        self._outages = [outage for outage in self._outages if outage[1] > now]
        self._outages.append((pattern, now + (LONGEST if duration is None else duration), cause))

    def fetch(self, worker: Worker, cause: int) -> None:
        host = worker.host
        for pull in worker.plan.pulls:
            name = full_name(pull.container.image)
            if (self._outages or pull.time == NEVER) and self._fails(worker, pull, name, cause):
                return
            if name not in host.images and not self._arrives(worker, pull, name, cause):
                return
        self._then(worker, cause)

    def _arrives(self, worker: Worker, pull: Pull, name: str, cause: int) -> bool:
        """Whether the image is there now. If not, the pod asks again when it is."""
        sim, host, now = self._sim, worker.host, self._sim.now
        listed, size = self._known.get(name) or (with_tag(pull.container.image), 0)
        size = pull.size_bytes or size
        due = host.pulling.get(name)
        if due is None:
            time = self._time(worker, pull, size)
            if not time and not pull.size_bytes:  # a scripted pod has no pull to show
                host.images.add(name)
                return True
            due = now if sim.settling else max([now, *host.pulling.values()]) + time
            host.pulling[name] = due
        if due > now:
            self._agenda.after(due - now, self.fetch, worker, cause)
            return False
        del host.pulling[name]
        host.images.add(name)
        if size or not sim.settling:
            sim.emit(f"Node/{host.name}", ImagePulled(listed, size), cause)
        return True

    def _time(self, worker: Worker, pull: Pull, size: int) -> int:
        if pull.time is not None:
            return self._planner.draw(pull.time, "pull", worker.pod) or 0
        plan = worker.plan
        if plan.script.startup or not plan.defaults.pull:
            return 0
        if pull.container.image_pull_policy == "Never":  # so it was put there beforehand
            return 0
        return pull_time(size) if size else plan.defaults.pull

    def _fails(self, worker: Worker, pull: Pull, name: str, cause: int) -> bool:
        container, now = pull.container, self._sim.now
        if pull.time == NEVER:
            end = now + LONGEST
        else:
            policy = container.image_pull_policy or ("Always" if name.endswith(":latest") else "")
            if policy == "Never" or (name in worker.host.images and policy != "Always"):
                return False
            outages = [
                (end, began)
                for pattern, end, began in self._outages
                if end > now and image_matches(container.image, pattern)
            ]
            if not outages:
                return False
            end, cause = max(outages)
        image = container.image
        failure = ContainerWaiting(
            container.name, "ErrImagePull", f'failed to pull image "{image}"'
        )
        failed = self._sim.emit(worker.pod.ref, failure, cause)

        def hold_back(worker: Worker, cause: int) -> None:
            message = f'Back-off pulling image "{image}"'
            waiting = ContainerWaiting(container.name, "ImagePullBackOff", message)
            self._sim.emit(worker.pod.ref, waiting, cause)

        if end - now > BACK_OFF.first:
            self._agenda.then(BACK_OFF.first, hold_back, worker, failed)
        if end < LONGEST:
            self._agenda.after(_first_retry_from(end - now), self.fetch, worker, failed)
        return True


def _first_retry_from(time: int) -> int:
    """Retries that must fail change nothing, so only the first that can succeed is made."""
    retry, failures = 0, 1
    while retry < time and back_off(failures) < BACK_OFF.longest:
        retry += back_off(failures)
        failures += 1
    return retry if retry >= time else on_grid(time, retry, BACK_OFF.longest)
