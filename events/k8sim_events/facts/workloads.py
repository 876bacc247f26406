"""Facts about Deployments, ReplicaSets, StatefulSets and DaemonSets."""

from k8sim_events.facts.base import ObjectEvent
from k8sim_events.facts.objects import ObjectCreated
from k8sim_events.objects.pod import PodTemplate
from k8sim_events.objects.workloads import DaemonSet, Deployment, StatefulSet, Workload
from k8sim_events.state import State


class WorkloadCreated(ObjectCreated):
    replicas: int
    """How many pods it wants. A DaemonSet starts at 0, and its controller scales it."""
    owner: str = ""
    """The ref of its topmost owner, as for the ReplicaSet of a Deployment."""

    def story(self) -> str:
        return f"was created with {self.replicas} replicas"


class WorkloadScaled(ObjectEvent):
    replicas: int
    before: int
    stranded: int = 0
    """For a DaemonSet: nodes left out of `replicas` only as they are not ready or unreachable."""

    def change(self, workload: Workload, state: State) -> None:
        if isinstance(workload, DaemonSet):
            workload.status.desired_number_scheduled = self.replicas
        else:
            workload.spec.replicas = self.replicas

    def story(self) -> str:
        down = f", leaving out {self.stranded} nodes that are down" if self.stranded else ""
        return f"was scaled from {self.before} to {self.replicas}{down}"


class TemplateChanged(ObjectEvent):
    template: PodTemplate

    def change(self, workload: Workload, state: State) -> None:
        workload.spec.template = self.template

    def story(self) -> str:
        images = ", ".join(container.image for container in self.template.spec.containers)
        return f"got a new pod template ({images})"


class RolloutPaused(ObjectEvent):
    def change(self, deployment: Deployment, state: State) -> None:
        deployment.spec.paused = True

    def story(self) -> str:
        return "was paused"


class RolloutResumed(ObjectEvent):
    def change(self, deployment: Deployment, state: State) -> None:
        deployment.spec.paused = False

    def story(self) -> str:
        return "was resumed"


class RolloutStarted(ObjectEvent):
    """A later start before this one's completion supersedes it."""

    revision: int

    def story(self) -> str:
        return f"began to roll out revision {self.revision}"


class RolloutStalled(ObjectEvent):
    """It passed its progress deadline. It may still complete.

    StatefulSets and DaemonSets have none, and are held to a Deployment's default of ten minutes.
    """

    revision: int

    def story(self) -> str:
        return f"passed the progress deadline of revision {self.revision}"


class RolloutCompleted(ObjectEvent):
    revision: int

    def story(self) -> str:
        return f"rolled out revision {self.revision}"


class RevisionsChanged(ObjectEvent):
    """The names of the ControllerRevisions that a StatefulSet is moving from and to."""

    current: str
    update: str

    def change(self, stateful_set: StatefulSet, state: State) -> None:
        stateful_set.status.current_revision = self.current
        stateful_set.status.update_revision = self.update

    def story(self) -> str:
        if self.current == self.update:
            return f"is at revision {self.current}"
        return f"is moving from revision {self.current} to {self.update}"


class PodCreationRefused(ObjectEvent):
    """Admission refused this controller's pod. Logged when the reason changes."""

    message: str
    of: str = "pod"
    """What was refused: a Deployment's ReplicaSet or a CronJob's Job may be, too."""

    def story(self) -> str:
        return f"could not create a {self.of}: {self.message}"
