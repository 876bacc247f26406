"""`run` and the subcommands of `create`: the commands that make an object from flags."""

import re
from copy import deepcopy
from typing import Any, ClassVar

from k8sim.api.errors import not_found
from k8sim.kubectl import flags
from k8sim.kubectl.command import Command
from k8sim.kubectl.command_line import CommandLine
from k8sim.kubectl.containers import quantities, redact_assignment
from k8sim.kubectl.flags import Flag, choice, integer, many, pairs, switch, unsupported
from k8sim.kubectl.metadata import redact_annotating
from k8sim.kubectl.session import Session
from k8sim_events.errors import InputError
from k8sim_events.objects.batch import MADE_BY_HAND, CronJob, CronJobSpec, Job, JobSpec, JobTemplate
from k8sim_events.objects.container import Container, ContainerPort, EnvVar
from k8sim_events.objects.grouping import Namespace
from k8sim_events.objects.kinds import Manifest, find_kind
from k8sim_events.objects.meta import IntOrPercent, ObjectMeta
from k8sim_events.objects.pod import Pod, PodSpec, PodTemplate
from k8sim_events.objects.policy import (
    BudgetSpec,
    PodDisruptionBudget,
    PriorityClass,
    QuotaSpec,
    ResourceQuota,
)
from k8sim_events.objects.redaction import erase_text, redact_text
from k8sim_events.objects.selectors import LabelSelector
from k8sim_events.objects.workloads import Deployment, DeploymentSpec

_COMMON = (flags.DRY_RUN, switch("save-config"))
_PORT = Flag("port", integer, 0)
_POLICIES = choice("Always", "OnFailure", "Never")


def _count_or_share(text: str) -> IntOrPercent:
    return text if re.fullmatch(r"[0-9]{1,3}%", text) else integer(text)


class Generator(Command):
    flags: ClassVar[tuple[Flag, ...]] = _COMMON
    required: ClassVar[tuple[str, ...]] = ()
    """Flags that must be given. Of `a|b`, exactly one."""

    def __init__(self, line: CommandLine) -> None:
        super().__init__(line)
        if len(line.arguments) != 1:
            raise InputError(f"exactly one NAME is required, got {len(line.arguments)}")
        self.name = line.arguments[0]
        given = {flag.name for flag, text in line.given if text}
        for names in (each.split("|") for each in self.required):
            if len(given.intersection(names)) != 1:
                either = "either " * (len(names) > 1)
                raise InputError(f"{line.verb} needs {either}--{' or --'.join(names)}")

    def run(self, session: Session) -> None:
        manifest = self.build(session)
        manifest.api_version = manifest.versions[0]
        manifest.metadata.name = self.name
        if manifest.namespaced:
            manifest.metadata.namespace = self.namespace
        session.api.create(manifest, session.cause)

    @property
    def namespace(self) -> str:
        return self.line["namespace"] or "default"

    def build(self, session: Session) -> Manifest:
        raise NotImplementedError

    def container(self, name: str, image: str) -> Container:
        port = self.line["port"] or 0
        ports = (ContainerPort(port),) if port > 0 else ()
        return Container(name, image, command=tuple(self.line.trailing), ports=ports)


class CreateNamespace(Generator):
    def build(self, session: Session) -> Manifest:
        return Namespace()


class CreateDeployment(Generator):
    flags = (*_COMMON, many("image"), _PORT, Flag("replicas", integer, 1, "r"))
    required = ("image",)
    takes_trailing = True

    def build(self, session: Session) -> Manifest:
        images = [image for given in self.line["image"] for image in given.split(",")]
        containers = tuple(self.container(_named_after(image), image) for image in images)
        for container in containers[1:]:
            container.ports = ()
        labels = {"app": self.name}
        template = PodTemplate(ObjectMeta(labels=labels), PodSpec(containers))
        spec = DeploymentSpec(LabelSelector(labels), template, self.line["replicas"])
        return Deployment(spec=spec, metadata=ObjectMeta(labels=labels))


class CreateJob(Generator):
    flags = (*_COMMON, Flag("image"), Flag("from"))
    required = ("image|from",)
    takes_trailing = True

    def __init__(self, line: CommandLine) -> None:
        super().__init__(line)
        kind, _, self._source = line["from"].partition("/")
        if line["from"] and (find_kind(kind) is not CronJob or not self._source or line.trailing):
            raise InputError("write --from=cronjob/NAME, with no command")

    def build(self, session: Session) -> Manifest:
        if not self._source:
            container = self.container(self.name, self.line["image"])
            return Job(JobSpec(PodTemplate(spec=PodSpec((container,), restart_policy="Never"))))
        cron_job = session.sim.state.get(CronJob, self.namespace, self._source)
        if cron_job is None:
            raise not_found("CronJob", self._source)
        template = deepcopy(cron_job.spec.job_template)
        meta = ObjectMeta(
            labels=template.metadata.labels,
            annotations={MADE_BY_HAND: "manual"} | template.metadata.annotations,
            owner_references=(cron_job.as_owner(),),
        )
        return Job(template.spec, metadata=meta)


class CreateCronJob(Generator):
    flags = (*_COMMON, Flag("image"), Flag("schedule"), Flag("restart", _POLICIES, "OnFailure"))
    required = ("image", "schedule")
    takes_trailing = True

    def build(self, session: Session) -> Manifest:
        container = self.container(self.name, self.line["image"])
        pods = PodTemplate(spec=PodSpec((container,), restart_policy=self.line["restart"]))
        return CronJob(CronJobSpec(self.line["schedule"], JobTemplate(JobSpec(pods))))


class CreateBudget(Generator):
    flags = (
        *_COMMON,
        flags.SELECTOR._replace(short=""),
        Flag("min-available", _count_or_share, None),
        Flag("max-unavailable", _count_or_share, None),
    )
    required = ("selector", "min-available|max-unavailable")

    def build(self, session: Session) -> Manifest:
        rules = self.line["selector"].match_expressions
        equal = {r.key: r.values[0] for r in rules if r.operator == "In" and len(r.values) == 1}
        others = tuple(r for r in rules if (r.operator, r.values) != ("In", (equal.get(r.key),)))
        limits = self.line["min-available"], self.line["max-unavailable"]
        return PodDisruptionBudget(BudgetSpec(LabelSelector(equal, others), *limits))


class CreatePriorityClass(Generator):
    flags = (
        *_COMMON,
        Flag("value", integer, 0),
        Flag("description"),
        Flag("preemption-policy", choice("PreemptLowerPriority", "Never"), "PreemptLowerPriority"),
        switch("global-default"),
    )

    def build(self, session: Session) -> Manifest:
        names = ("value", "global-default", "preemption-policy", "description")
        return PriorityClass(*(self.line[name] for name in names))


class CreateQuota(Generator):
    flags = (*_COMMON, Flag("hard", quantities, None), Flag("scopes"))

    def build(self, session: Session) -> Manifest:
        scopes = tuple(filter(None, self.line["scopes"].split(",")))
        return ResourceQuota(QuotaSpec(self.line["hard"] or {}, scopes))


class Run(Generator):
    flags = (
        *_COMMON,
        _PORT,
        Flag("image"),
        Flag("image-pull-policy"),
        Flag("restart", _POLICIES, "Always"),
        Flag("labels", pairs, None, "l"),
        many("annotations"),
        many("env"),
        switch("command"),
        switch("privileged"),
        switch("quiet", "q"),
        *(
            unsupported(name, "nobody is at a terminal, so leave it out", short)
            for name, short in (("stdin", "i"), ("tty", "t"), ("attach", ""), ("rm", ""))
        ),
        unsupported("expose", "apply a Service from a file"),
        unsupported("overrides", "write the pod in a file and apply it", takes_value=True),
    )
    required = ("image",)
    takes_trailing = True

    @classmethod
    def redact(cls, line: CommandLine) -> None:
        # Its command may also follow the name with no `--`.
        line.trailing[:0] = map(redact_text, line.arguments[1:])
        del line.arguments[1:]
        line.rewrite("env", redact_assignment)
        line.rewrite("annotations", redact_annotating)

    def __init__(self, line: CommandLine) -> None:
        super().__init__(line)
        if not all("=" in word[1:] for word in (*line["env"], *line["annotations"])):
            raise InputError("write each --env and --annotations as NAME=VALUE")

    def build(self, session: Session) -> Manifest:
        line = self.line
        container = self.container(self.name, line["image"])
        container.image_pull_policy = line["image-pull-policy"]
        container.env = tuple(EnvVar(*word.split("=", 1)) for word in line["env"])
        if not line["command"]:
            container.command, container.args = (), container.command
        if line["privileged"]:
            container.security_context = {"privileged": True}
        annotations: dict[str, Any] = dict(word.split("=", 1) for word in line["annotations"])
        meta = ObjectMeta(labels=line["labels"] or {"run": self.name}, annotations=annotations)
        return Pod(PodSpec((container,), restart_policy=line["restart"]), metadata=meta)


class CreateData(Command):
    """Secrets, ConfigMaps and ServiceAccounts decide nothing here, and their files are not read."""

    flags = (
        *_COMMON,
        switch("append-hash"),
        many("from-literal"),
        *(many(name) for name in ("from-file", "from-env-file", "type", "cert", "key")),
        *(
            Flag(f"docker-{name}", secret=True)
            for name in ("email", "password", "server", "username")
        ),
    )

    @classmethod
    def redact(cls, line: CommandLine) -> None:
        line.rewrite("from-literal", lambda word: redact_assignment(word, erase_text))

    def __init__(self, line: CommandLine) -> None:
        super().__init__(line)
        names = line.arguments
        if line.verb == "create secret":
            if not names or names[0] not in ("generic", "docker-registry", "tls"):
                raise InputError("write create secret generic, docker-registry or tls, then a NAME")
            names = names[1:]
        if len(names) != 1 or "=" in names[0]:
            raise InputError(f"exactly one NAME is required, got {len(names)}")
        if not all("=" in word[1:] for word in line["from-literal"]):
            raise InputError("write each --from-literal as KEY=VALUE")

    def run(self, session: Session) -> None:
        session.notice(f"`{self.line.verb}` does nothing: pods start whether or not it exists")


def _named_after(image: str) -> str:
    """`registry/my_app:v1` runs in `my-app`. To a name that it mends, kubectl adds a suffix."""
    name = re.split("[:@]", image.rpartition("/")[2])[0]
    return re.sub("[_.]", "-", name)
