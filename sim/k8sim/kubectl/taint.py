"""`taint`."""

from k8sim.kubectl import flags
from k8sim.kubectl.command import Edit
from k8sim.kubectl.command_line import CommandLine
from k8sim.kubectl.flags import switch
from k8sim.kubectl.session import CommandFailed, Session
from k8sim.kubectl.targets import Targets, split_changes
from k8sim_events.errors import InputError
from k8sim_events.objects.node import Node
from k8sim_events.objects.placement import Taint, parse_taint
from k8sim_events.state import Record


class SetTaints(Edit):
    flags = (flags.SELECTOR, flags.ALL, flags.DRY_RUN, switch("overwrite"))

    def __init__(self, line: CommandLine) -> None:
        super().__init__(line)
        objects, changes = split_changes(line, "taint", signs="=:")
        self.targets = Targets(line, objects)
        self.targets.require("Node")
        if not changes:
            raise InputError("at least one taint update is required, as KEY=VALUE:EFFECT or KEY-")
        self._added: list[Taint] = []
        self._removed: dict[str, tuple[str, str]] = {}
        for change in changes:
            self._read(change)

    def _read(self, change: str) -> None:
        spec, removing = change.removesuffix("-"), change.endswith("-")
        if removing and spec and not set(spec) & set("=:"):
            key = spec
            self._removed[key] = key, ""
        else:
            taint = parse_taint(spec)
            key, effect = taint.key, taint.effect
            if removing:
                self._removed[f"{key}:{effect}"] = key, effect
            elif any(_is(other, key, effect) for other in self._added):
                raise InputError(f"duplicated taints with the same key and effect: {change}")
            else:
                self._added.append(taint)
        if any(_is(t, *removed) for t in self._added for removed in self._removed.values()):
            raise InputError(f"can not both modify and remove the taint {key} in the same command")

    def edit(self, session: Session, record: Record) -> None:
        assert isinstance(record, Node)
        old = record.spec.taints
        replaced = [t for t in old if any(_is(t, new.key, new.effect) for new in self._added)]
        if replaced and not self.line["overwrite"]:
            raise CommandFailed(
                f"node {record.name} already has {','.join(t.key for t in replaced)} taint(s) "
                "with same effect(s) and --overwrite is false"
            )
        missing = [
            f'taint "{text}" not found'
            for text, removed in self._removed.items()
            if not any(_is(taint, *removed) for taint in old)
        ]
        if missing:
            raise CommandFailed("\n".join(missing))
        dropped = [t for t in old if any(_is(t, *removed) for removed in self._removed.values())]
        node = record.detached()
        node.spec.taints = (*self._added, *(t for t in old if t not in replaced + dropped))
        session.update(node)


def _is(taint: Taint, key: str, effect: str) -> bool:
    return taint.key == key and effect in ("", taint.effect)
