"""`delete`."""

from collections.abc import Iterator, Sequence
from functools import partial

from k8sim.engine import Process
from k8sim.kubectl import flags
from k8sim.kubectl.command import Command
from k8sim.kubectl.command_line import CommandLine
from k8sim.kubectl.flags import Flag, choice, switch, unsupported
from k8sim.kubectl.session import TIMED_OUT, CommandFailed, Session
from k8sim.kubectl.targets import Targets
from k8sim_events.durations import DAY
from k8sim_events.errors import InputError
from k8sim_events.objects.kinds import KINDS
from k8sim_events.state import LivePod, Record, State

A_WEEK = 7 * DAY
"""What kubectl waits when it is told to wait for ever."""
CASCADE = Flag(
    "cascade",
    choice("background", "orphan", "foreground", true="background", false="orphan"),
    "background",
    bare="background",
)


class Delete(Command):
    flags = (
        *flags.FILES,
        flags.SELECTOR,
        flags.FIELD_SELECTOR,
        flags.ALL,
        flags.ALL_NAMESPACES,
        flags.DRY_RUN,
        flags.FORCE,
        flags.GRACE_PERIOD,
        flags.TIMEOUT,
        flags.RAW,
        CASCADE,
        switch("now"),
        switch("wait", default=True),
        switch("ignore-not-found"),
        unsupported("interactive", "leave it out", "i"),
    )

    def __init__(self, line: CommandLine) -> None:
        super().__init__(line)
        self._targets = Targets(line, line.arguments)
        grace = line["grace-period"]
        if line["now"] and grace != -1:
            raise InputError("--now and --grace-period cannot be specified together")
        if line["force"] and (grace > 0 or line["now"]):
            raise InputError(
                "--force and --grace-period greater than 0 cannot be specified together"
            )
        self._grace: int | None = None
        if line["force"]:
            self._grace = 0
        elif line["now"] or grace >= 0:
            self._grace = max(grace, 1)  # only --force may skip the kubelet

    def run(self, session: Session) -> Process:
        line = self.line
        records = self._targets.find_some(session, missing_ok=line["ignore-not-found"])
        awaited = delete_all(session, records, self._grace, line["cascade"])
        if line["wait"] and not session.errors:
            yield from wait_until_gone(session, awaited, line["timeout"])


def delete_all(
    session: Session, records: Sequence[Record], grace: int | None, cascade: str
) -> list[Record]:
    """Returns what must go before kubectl sees them gone."""
    awaited = list(records)
    for record in records if cascade == "foreground" else ():
        session.notice(
            "--cascade=foreground: the step waits for the dependents, but their owner "
            "goes first, not last"
        )
        awaited += _dependents(session.sim.state, record)
    for record in records:
        if not is_gone(session.sim.state, record):
            with session.carrying_on():
                session.api.delete(record, session.cause, "kubectl", grace, cascade == "orphan")
    return awaited


def wait_until_gone(session: Session, records: Sequence[Record], timeout: int) -> Process:
    deadline = session.sim.now + (timeout if timeout > 0 else A_WEEK)
    for record in records:
        if isinstance(record, LivePod) and record.static:
            continue  # its mirror is back at once
        gone = partial(is_gone, session.sim.state, record)
        yield from session.watch.until(gone, record.ref, deadline)
        if not gone():
            raise CommandFailed(timed_out_on(record))


def is_gone(state: State, record: Record) -> bool:
    """Another object may have taken its name."""
    return state.find(record.ref) is not record


def timed_out_on(record: Record) -> str:
    return f"{TIMED_OUT} on {KINDS[record.kind].plural}/{record.name}"


def _dependents(state: State, record: Record) -> Iterator[Record]:
    """What must go before a real server lets `record` go."""
    owners, seen = [record], {record.uid}
    while owners:
        family = state.family(owners.pop().uid)
        yield from family.pods.values()
        unseen = [obj for obj in family.objects.values() if obj.uid not in seen]
        seen.update(obj.uid for obj in unseen)
        owners += unseen
