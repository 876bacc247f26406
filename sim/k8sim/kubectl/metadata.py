"""`label` and `annotate`."""

from k8sim.kubectl import flags
from k8sim.kubectl.command import Edit
from k8sim.kubectl.command_line import CommandLine
from k8sim.kubectl.flags import switch, unsupported
from k8sim.kubectl.session import CommandFailed, Session
from k8sim.kubectl.targets import Targets, split_changes
from k8sim_events.errors import InputError
from k8sim_events.objects.redaction import ERASED, redact_annotation
from k8sim_events.state import Record


def redact_annotating(word: str) -> str:
    key, sign, value = word.partition("=")
    return key + sign + redact_annotation(key, value)


class Label(Edit):
    flags = (
        *flags.FILES,
        flags.SELECTOR,
        flags.FIELD_SELECTOR,
        flags.ALL,
        flags.ALL_NAMESPACES,
        flags.DRY_RUN,
        flags.LOCAL,
        flags.RESOURCE_VERSION,
        switch("overwrite"),
        unsupported("list", "steps print nothing"),
    )
    noun = "label"

    def __init__(self, line: CommandLine) -> None:
        super().__init__(line)
        objects, changes = split_changes(line, self.noun)
        self.targets = Targets(line, objects)
        assignments = (change.partition("=") for change in changes)
        self._values = {key: value for key, sign, value in assignments if sign}
        self._removed = {change[:-1] for change in changes if "=" not in change}
        if not changes:
            raise InputError(f"at least one {self.noun} update is required, as KEY=VALUE or KEY-")
        if self._removed & self._values.keys():
            raise InputError(f"can not both modify and remove a {self.noun} in the same command")

    def edit(self, session: Session, record: Record) -> None:
        manifest = session.editable(record)
        field = f"{self.noun}s"
        old: dict[str, str] = getattr(manifest.metadata, field)
        taken = [
            f"'{key}' already has a value ({old[key]})"
            for key, value in self._values.items()
            if old.get(key, value) != value and key != "kubernetes.io/change-cause"
        ]
        if taken and not self.line["overwrite"]:
            raise CommandFailed(self.refusal(taken))
        hidden = any(old.get(key) == value == ERASED for key, value in self._values.items())
        if hidden and not self.line["overwrite"]:
            session.notice("`annotate` took a redacted value to be unchanged; add --overwrite")
        kept = {key: value for key, value in old.items() if key not in self._removed}
        setattr(manifest.metadata, field, kept | self._values)
        session.update(manifest)

    def refusal(self, taken: list[str]) -> str:
        return "\n".join(f"{each}, and --overwrite is false" for each in taken)


class Annotate(Label):
    noun = "annotation"

    @classmethod
    def redact(cls, line: CommandLine) -> None:
        line.arguments = [redact_annotating(word) for word in line.arguments]

    def refusal(self, taken: list[str]) -> str:
        return "--overwrite is false but found the following declared annotation(s): " + "; ".join(
            taken
        )
