"""`wait`."""

import re
from functools import partial
from typing import Any

from k8sim.engine import Process
from k8sim.kubectl import flags
from k8sim.kubectl.command import Command
from k8sim.kubectl.command_line import CommandLine
from k8sim.kubectl.delete import A_WEEK, is_gone, timed_out_on
from k8sim.kubectl.flags import Flag, duration, switch
from k8sim.kubectl.observing import observe
from k8sim.kubectl.session import TIMED_OUT, CommandFailed, Session
from k8sim.kubectl.targets import Targets
from k8sim.kubectl.watch import Lull
from k8sim_events.durations import MILLISECOND, SECOND
from k8sim_events.errors import InputError
from k8sim_events.objects.kinds import KINDS
from k8sim_events.objects.meta import split_ref
from k8sim_events.objects.redaction import ERASED, redact_annotation, redact_text
from k8sim_events.state import Record
from k8sim_events.views.jsonpath import JsonPath, as_text

_CREATION_POLL = 500 * MILLISECOND
_LONE_EQUALS = re.compile(r"(?<![=!<>])=(?!=)")
_ANNOTATION = re.compile(r"annotations\W+(.*?)\W*$")
_REDACTED_FIELD = re.compile(r"\b(?:env\b.*\.value|command|args)\b")


def _split_jsonpath(text: str) -> tuple[str, str]:
    path, *values = _LONE_EQUALS.split(text.removeprefix("jsonpath="))
    if not path or len(values) > 1 or values == [""]:
        raise InputError("write it as --for=jsonpath='{.status.readyReplicas}'=3")
    return path, "".join(values).strip("'\"")


def _redact_expected(text: str) -> str:
    """A value that the state holds as a digest can only equal its own digest."""
    if not text.startswith("jsonpath="):
        return text
    path, value = _split_jsonpath(text)
    if annotation := _ANNOTATION.search(path):
        safe = redact_annotation(annotation[1].replace("\\", ""), value, compared=True)
    else:
        safe = redact_text(value) if _REDACTED_FIELD.search(path) else value
    return text if safe == value else f"jsonpath={path}={safe}"


class Wait(Command):
    flags = (
        *flags.FILES,
        switch("recursive", "R", default=True),
        flags.SELECTOR,
        flags.FIELD_SELECTOR,
        flags.ALL,
        flags.ALL_NAMESPACES,
        flags.LOCAL,
        Flag("for"),
        Flag("timeout", duration, 30 * SECOND),
    )

    @classmethod
    def redact(cls, line: CommandLine) -> None:
        line.rewrite("for", _redact_expected)

    def __init__(self, line: CommandLine) -> None:
        super().__init__(line)
        self._targets = Targets(line, line.arguments)
        self._timeout: int = A_WEEK if line["timeout"] < 0 else line["timeout"]
        self._expected: str = ""
        form, _, detail = line["for"].partition("=")
        self._form = form if detail else form.lower()
        if self._form == "condition" and detail:
            self._condition, _, self._expected = detail.lower().partition("=")
        elif self._form == "jsonpath":
            path, self._expected = _split_jsonpath(line["for"])
            self._path = JsonPath(path)
        elif self._form not in ("create", "delete") or detail:
            raise InputError(
                "--for takes create, delete, condition=NAME[=VALUE] or jsonpath='{PATH}'[=VALUE]"
            )

    def run(self, session: Session) -> Process:
        deadline = session.sim.now + self._timeout
        yield Lull(session.sim.env)
        if self._form == "create":
            yield from self._await_creation(session, deadline)
            return
        records = self._targets.find(session, missing_ok=self._form == "delete")
        if not (records or session.errors or self._targets.left_out or self._form == "delete"):
            raise CommandFailed("no matching resources found")
        for record in records:
            with session.carrying_on():
                # The objects are watched in turn, and share the timeout.
                is_met = partial(self._is_met, session, record)
                if not (yield from observe(session, record.ref, is_met, deadline)):
                    unmet = f"condition not met for {KINDS[record.kind].plural}/{record.name}"
                    raise CommandFailed(timed_out_on(record) if self._timeout else unmet)

    def _await_creation(self, session: Session, deadline: int) -> Process:
        began, targets, state = session.sim.now, self._targets, session.sim.state
        refs = targets.refs(session)
        topics = [*targets.kinds, *(split_ref(ref)[0] for ref in refs)]
        while True:
            found = targets.find(session, missing_ok=True)
            if not topics or (found and all(map(state.find, refs))):
                return
            if session.watch.passed(deadline):
                raise CommandFailed(TIMED_OUT)
            yield from session.watch.change(topics, deadline)
            yield session.watch.next_poll(began, _CREATION_POLL)

    def _is_met(self, session: Session, first_seen: Record, record: Record | None) -> bool:
        if self._form == "delete":
            return is_gone(session.sim.state, first_seen)
        if record is None:
            return False
        tree = session.as_json(record)
        if self._form == "jsonpath":
            return self._has_value(session, self._path.find(tree))
        return any(
            (each["type"].lower(), each["status"].lower())
            == (self._condition, self._expected or "true")
            for each in tree.get("status", {}).get("conditions", ())
        )

    def _has_value(self, session: Session, values: list[Any]) -> bool:
        if not values or not self._expected:
            return bool(values)
        if len(values) > 1:
            raise CommandFailed("given jsonpath expression matches more than one value")
        if isinstance(values[0], dict | list):
            raise CommandFailed("jsonpath leads to a nested object or list which is not supported")
        if values[0] == ERASED and self._expected.startswith(ERASED):
            session.notice("kubectl wait takes a redacted annotation to have the value waited for")
            return True
        return as_text(values[0]).strip() == self._expected.strip()
