"""Checking a step before the run, and carrying it out in the run."""

from collections.abc import Callable, Iterable, Mapping
from importlib import import_module

from k8sim.api import Api
from k8sim.engine import Process, Simulation
from k8sim.kubectl.command import Command
from k8sim.kubectl.command_line import parse, shown, split_words, take_word
from k8sim.kubectl.files import paths_of
from k8sim.kubectl.last_applied import LastApplied
from k8sim.kubectl.session import NO_SERVER, CommandFailed, Session
from k8sim.kubectl.watch import Watch
from k8sim.manifests import Bundle, Document
from k8sim_events.errors import InputError
from k8sim_events.objects.redaction import erase_text, redact_text
from k8sim_events.wording import suggest

COMMANDS = {
    "annotate": "metadata.Annotate",
    "apply": "apply.Apply",
    "autoscale": "autoscale.Autoscale",
    "cordon": "drain.Cordon",
    "create": "apply.Create",
    "create configmap": "generators.CreateData",
    "create cronjob": "generators.CreateCronJob",
    "create deployment": "generators.CreateDeployment",
    "create job": "generators.CreateJob",
    "create namespace": "generators.CreateNamespace",
    "create poddisruptionbudget": "generators.CreateBudget",
    "create priorityclass": "generators.CreatePriorityClass",
    "create quota": "generators.CreateQuota",
    "create secret": "generators.CreateData",
    "create serviceaccount": "generators.CreateData",
    "delete": "delete.Delete",
    "drain": "drain.Drain",
    "label": "metadata.Label",
    "patch": "patch.Patch",
    "replace": "apply.Replace",
    "rollout pause": "rollout.Pause",
    "rollout restart": "rollout.Restart",
    "rollout resume": "rollout.Resume",
    "rollout status": "rollout_status.RolloutStatus",
    "rollout undo": "rollout.Undo",
    "run": "generators.Run",
    "scale": "scale.Scale",
    "set env": "containers.SetEnv",
    "set image": "containers.SetImage",
    "set resources": "containers.SetResources",
    "taint": "taint.SetTaints",
    "uncordon": "drain.Uncordon",
    "wait": "wait.Wait",
}
"""Each is imported when a step first uses it."""

NODE = "$node"
"""In a loop over nodes, it stands for the current one's name until the step runs."""
_SOME_NODE = "the.current.node"

_ALIASES = {
    "cj": "cronjob",
    "cm": "configmap",
    "deploy": "deployment",
    "ns": "namespace",
    "pc": "priorityclass",
    "pdb": "poddisruptionbudget",
    "resourcequota": "quota",
    "sa": "serviceaccount",
}
_MANIFEST = "write the object in a file and apply it"
_NOT_SIMULATED = {
    **{
        verb: f"a step changes the cluster; look at it with `k8sim {verb}` after the run"
        for verb in ("describe", "events", "get", "top")
    },
    **dict.fromkeys(
        ("attach", "cp", "debug", "exec", "logs", "port-forward"),
        "containers run no code here, so take the step out",
    ),
    "expose": _MANIFEST,
    "edit": "use patch, set or apply",
}


def prepare(text: str, read: Callable[[str, bool], Bundle]) -> str:
    """Check a step, `read(path, recursive)` its files, and return it without its secrets."""
    command, redacted = _understand(text.replace(NODE, _SOME_NODE))
    for path in paths_of(command.line):
        if _SOME_NODE in path:
            raise InputError(f"a file's name cannot hold {NODE}: files are read before the run")
        read(path, command.line["recursive"])
    return str(command.line).replace(_SOME_NODE, NODE) if redacted else text.strip()


class Kubectl:
    """Construct it before the starting cluster is emitted: `apply` compares with that."""

    def __init__(
        self,
        sim: Simulation,
        api: Api,
        files: Mapping[str, Bundle],
        cluster: Iterable[Document] = (),
    ) -> None:
        self._shared = sim, api, files, Watch(sim), LastApplied(sim, cluster)

    def run(self, text: str, cause: int) -> Process:
        """Carry out a prepared step. Raises `CommandFailed` where kubectl would exit non-zero.

        One that is under way when the control plane goes down carries on when that is back.
        """
        session = Session(*self._shared, cause)
        control_plane = session.sim.control_plane
        if control_plane.down:
            raise CommandFailed(NO_SERVER)
        with session.carrying_on():
            command, _ = _understand(text)
            if command.line["dry-run"] in (None, "none"):
                if steps := command.run(session):
                    yield from control_plane.gated(steps)
            else:
                session.notice(f"`{command.line.verb} --dry-run` changes and checks nothing")
        if session.errors:
            raise CommandFailed("\n".join(session.errors))


def _understand(text: str) -> tuple[Command, bool]:
    """The command with its secrets redacted, and whether it had any."""
    words, trailing = split_words(text)
    verb = _take_verb(words)
    module, name = COMMANDS[verb].split(".")
    kind: type[Command] = getattr(import_module(f"k8sim.kubectl.{module}"), name)
    line = parse(verb, kind.flags, words, trailing)
    if not kind.takes_trailing:
        line.arguments, line.trailing = line.arguments + trailing, []
    before = str(line)
    line.trailing = [redact_text(word) for word in line.trailing]
    line.given = [(flag, erase_text(v) if flag.secret else v) for flag, v in line.given]
    kind.redact(line)
    return kind(line), str(line) != before


def _take_verb(words: list[str]) -> str:
    verb = take_word(words)
    if verb in _NOT_SIMULATED:
        raise InputError(f"kubectl {verb} is not simulated: {_NOT_SIMULATED[verb]}")
    verbs = dict.fromkeys(name.split()[0] for name in COMMANDS)
    if verb not in verbs:
        problem = f"{shown(verb)!r} is not a command of a step" if verb else "there is no command"
        raise InputError(problem + suggest(shown(verb), verbs, verbs))
    choices = [name.split()[1] for name in COMMANDS if name.startswith(f"{verb} ")]
    rest = list(words)
    word = take_word(rest)
    if not choices or (not word and verb in COMMANDS):
        return verb
    word = _ALIASES.get(word, word)
    if word not in choices:
        problem = f"`{verb} {shown(word)}` is not simulated" if word else f"{verb} needs more"
        otherwise = f" For other kinds, {_MANIFEST}." if verb == "create" else ""
        raise InputError(f"{problem}{suggest(shown(word), choices, choices)}{otherwise}")
    words[:] = rest
    return f"{verb} {word}"
