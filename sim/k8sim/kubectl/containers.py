"""`set image`, `set resources` and `set env`: the commands that change containers."""

from collections.abc import Callable
from copy import copy, deepcopy
from fnmatch import fnmatchcase

from k8sim.kubectl import flags
from k8sim.kubectl.command import Edit
from k8sim.kubectl.command_line import CommandLine, shown
from k8sim.kubectl.flags import Flag, many, pairs, switch, unsupported
from k8sim.kubectl.session import CommandFailed, Session
from k8sim.kubectl.targets import Targets, split_changes
from k8sim.manifests.quantities import pod_spec_of
from k8sim_events.errors import InputError
from k8sim_events.objects.container import Container, EnvVar
from k8sim_events.objects.pod import PodSpec
from k8sim_events.objects.quantity import ResourceList, millis
from k8sim_events.objects.redaction import redact_text
from k8sim_events.state import Record

_COMMON = (*flags.FILES, flags.SELECTOR, flags.ALL, flags.DRY_RUN, flags.LOCAL)
_CONTAINERS = Flag("containers", default="*", short="c")


def quantities(text: str) -> ResourceList:
    resources: ResourceList = {**pairs(text)}
    for quantity in resources.values():
        millis(quantity)
    return resources


def redact_assignment(word: str, hide: Callable[[str], str] = redact_text) -> str:
    name, sign, value = word.partition("=")
    return name + sign + hide(value)


class SetContainers(Edit):
    def edit(self, session: Session, record: Record) -> None:
        manifest = deepcopy(session.editable(record))
        found = pod_spec_of(manifest)
        if found is None:
            raise CommandFailed(
                f"{manifest.plural}/{record.name} the object is not a pod or does not have a pod "
                "template"
            )
        self.change(session, found[1])
        session.update(manifest)

    def change(self, session: Session, spec: PodSpec) -> None:
        raise NotImplementedError

    def chosen(self, spec: PodSpec) -> list[Container]:
        """Those that `-c` matches, init containers included."""
        everyone = spec.init_containers + spec.containers
        return [each for each in everyone if fnmatchcase(each.name, self.line["containers"])]


class SetImage(SetContainers):
    flags = _COMMON

    def __init__(self, line: CommandLine) -> None:
        super().__init__(line)
        objects, changes = split_changes(line, "image")
        self.targets = Targets(line, objects)
        self._images = {name: image for name, _, image in (c.partition("=") for c in changes)}
        if not self._images or not all(self._images.values()):
            raise InputError("at least one image update is required, as CONTAINER=IMAGE")
        if "*" in self._images and len(self._images) > 1:
            raise InputError("all containers are already specified by *, so name no other")

    def change(self, session: Session, spec: PodSpec) -> None:
        for name, image in self._images.items():
            named = [c for c in spec.init_containers + spec.containers if name in ("*", c.name)]
            if not named:
                session.errors.append(f'unable to find container named "{name}"')
            for container in named:
                container.image = image


class SetResources(SetContainers):
    flags = (
        *_COMMON,
        _CONTAINERS,
        Flag("limits", quantities, None),
        Flag("requests", quantities, None),
    )

    def __init__(self, line: CommandLine) -> None:
        super().__init__(line)
        self.targets = Targets(line, line.arguments)
        if not line["limits"] and not line["requests"]:
            raise InputError("set resources needs --requests or --limits, as cpu=100m,memory=1Gi")

    def change(self, session: Session, spec: PodSpec) -> None:
        if not self.chosen(spec):
            raise CommandFailed(f"unable to find container named {self.line['containers']}")
        for container in self.chosen(spec):
            resources = container.resources = copy(container.resources)
            resources.limits = resources.limits | (self.line["limits"] or {})
            resources.requests = resources.requests | (self.line["requests"] or {})


class SetEnv(SetContainers):
    flags = (
        *_COMMON,
        _CONTAINERS,
        many("env", "e"),
        Flag("prefix"),
        switch("overwrite", default=True),
        *(
            unsupported(
                name, "ConfigMaps and Secrets are not kept; set NAME=VALUE", takes_value=True
            )
            for name in ("from", "keys")
        ),
        *(unsupported(name, "steps print nothing") for name in ("list", "resolve")),
    )

    @classmethod
    def redact(cls, line: CommandLine) -> None:
        line.arguments = [redact_assignment(word) for word in line.arguments]
        line.rewrite("env", redact_assignment)

    def __init__(self, line: CommandLine) -> None:
        super().__init__(line)
        objects, changes = split_changes(line, "environment")
        self.targets = Targets(line, objects)
        self._values: dict[str, str] = {}
        self._removed: set[str] = set()
        for change in (*line["env"], *changes):
            name, sign, value = change.partition("=")
            if sign and name:
                self._values[line["prefix"] + name] = value
            elif not sign and name.endswith("-") and name != "-":
                self._removed.add(name[:-1])
            else:
                raise InputError("write each variable as NAME=VALUE, or NAME- to remove it")
        if not self._values and not self._removed:
            raise InputError("at least one environment variable must be provided, as NAME=VALUE")

    def change(self, session: Session, spec: PodSpec) -> None:
        if not self.chosen(spec):
            session.notice(f"`set env -c {shown(self.line['containers'])}` matched no container")
        for container in self.chosen(spec):
            variables = {variable.name: variable for variable in container.env}
            for name, value in self._values.items():
                old = variables.get(name)
                if old and old.value != value and not self.line["overwrite"]:
                    raise CommandFailed(
                        f"'{name}' already has a value ({old.value}), and --overwrite is false"
                    )
            changed = [
                EnvVar(v.name, self._values[v.name]) if v.name in self._values else v
                for v in container.env
            ]
            changed += [EnvVar(n, value) for n, value in self._values.items() if n not in variables]
            container.env = tuple(v for v in changed if v.name not in self._removed)
