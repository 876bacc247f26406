"""What every command has in common."""

from typing import ClassVar

from k8sim.engine import Process
from k8sim.kubectl.command_line import CommandLine
from k8sim.kubectl.flags import Flag
from k8sim.kubectl.session import Session
from k8sim.kubectl.targets import Targets
from k8sim_events.state import Record


class Command:
    """The constructor raises InputError for what is wrong whatever the cluster holds."""

    flags: ClassVar[tuple[Flag, ...]] = ()
    takes_trailing: ClassVar[bool] = False
    """Whether what follows `--` is a container's command, rather than more arguments."""

    def __init__(self, line: CommandLine) -> None:
        self.line = line

    @classmethod
    def redact(cls, line: CommandLine) -> None:
        """Put digests in the place of secrets. Nothing has checked `line` yet."""

    def run(self, session: Session) -> Process | None:
        """Act, leaving in `session.errors` or raising what kubectl would print."""
        raise NotImplementedError


class Edit(Command):
    """A command that changes each of its targets in turn. One failure does not stop the rest."""

    targets: Targets

    def run(self, session: Session) -> Process | None:
        for record in self.targets.find_some(session):
            with session.carrying_on():
                self.edit(session, record)
        return None

    def edit(self, session: Session, record: Record) -> None:
        raise NotImplementedError
