"""Which objects a command means: `TYPE NAME`, `TYPE/NAME`, selectors or files."""

import re
from collections.abc import Iterator

from k8sim.api.errors import not_found
from k8sim.kubectl.command_line import CommandLine, shown
from k8sim.kubectl.files import documents_of, paths_of, ref_of
from k8sim.kubectl.session import Session, from_server
from k8sim_events.errors import InputError
from k8sim_events.objects.kinds import KINDS, Manifest, find_kind
from k8sim_events.objects.meta import make_ref, split_ref
from k8sim_events.objects.pod import Pod
from k8sim_events.state import Record, State
from k8sim_events.views.field_selector import FieldSelector
from k8sim_events.wording import suggest

_ON_NODE = re.compile(r"(?:^|,)spec\.nodeName==?([^,=]+)")
_ALL = "pods,rc,services,daemonsets,deployments,replicasets,statefulsets,cronjobs,jobs"
_NOT_SIMULATED = (
    "apiservice certificatesigningrequest csr clusterrole clusterrolebinding componentstatus "
    "configmap cm customresourcedefinition crd "
    "endpoints ep endpointslice event ev flowschema ingress ing "
    "ingressclass ipaddress lease mutatingwebhookconfiguration networkpolicy netpol podtemplate "
    "prioritylevelconfiguration "
    "role rolebinding secret serviceaccount sa servicecidr "
    "validatingadmissionpolicy validatingadmissionpolicybinding validatingwebhookconfiguration "
    "volumeattachment volumeattributesclass"
)
_OTHER_KINDS = {
    spelling
    for name in _NOT_SIMULATED.split()
    for spelling in (name, f"{name}s", f"{name}es", f"{name.removesuffix('y')}ies")
}


class Targets:
    def __init__(self, line: CommandLine, words: list[str], *, implied: str = "") -> None:
        """`implied` is the type of a bare name, for commands that are about one kind."""
        self._line = line
        self._named: list[str] = []
        self._listed: list[type[Manifest]] = []
        self.left_out: list[str] = []
        """The types named that are real and not simulated."""
        self.selecting = bool(line["all"] or line["selector"] or line["field-selector"])
        if line["all"] and (line["selector"] or line["field-selector"]):
            raise InputError("cannot set --all and a selector at the same time")
        if paths_of(line):
            if words:
                raise InputError("name the objects with -f or as arguments, not both")
            return
        if implied:
            words = [word if "/" in word else f"{implied}/{word}" for word in words]
            words = words or [implied] * self.selecting
        if not words:
            raise InputError(f"{line.verb} needs objects: write TYPE NAME, TYPE/NAME or -f FILE")
        self._read(words)

    def _read(self, words: list[str]) -> None:
        line = self._line
        if any("/" in word for word in words):
            if not all(word.count("/") == 1 and all(word.split("/")) for word in words):
                raise InputError("write every object as TYPE/NAME, or one TYPE and then names")
            named = [(word.split("/")[0], word.split("/")[1]) for word in words]
        else:
            types = (_ALL if words[0] == "all" else words[0]).split(",")
            named = [(spelling, name) for spelling in types for name in words[1:]]
            if not named:
                # The rollout commands take a bare type for all of its objects.
                if not self.selecting and not line.verb.startswith("rollout"):
                    raise InputError("a type alone names no object: add a name, -l or --all")
                self._listed = [kind for spelling in types if (kind := self._kind(spelling))]
        for listed in self._listed:
            self._fields(listed)
        if named and (line["selector"] or line["field-selector"] or line["all-namespaces"]):
            raise InputError("a name cannot be given together with a selector or -A")
        for spelling, name in named:
            if kind := self._kind(spelling):
                self._named.append(make_ref(kind.__name__, self._namespace(kind) or "", name))

    def _kind(self, spelling: str) -> type[Manifest] | None:
        if kind := find_kind(spelling):
            return kind
        # A custom resource cannot be told from a typo, unless it comes with its group.
        if spelling.lower() in _OTHER_KINDS or "." in spelling.strip("."):
            self.left_out.append(shown(spelling))
            return None
        hint = suggest(shown(spelling).lower(), [kind.plural for kind in KINDS.values()])
        raise InputError(
            f'the server doesn\'t have a resource type "{shown(spelling)}"'
            + (hint or "; write a custom resource with its group, as widgets.example.com")
        )

    def _fields(self, kind: type[Manifest]) -> FieldSelector:
        return FieldSelector(kind.__name__, self._line["field-selector"] or "")

    def _namespace(self, kind: type[Manifest]) -> str | None:
        if not kind.namespaced:
            return ""
        return None if self._line["all-namespaces"] else self._line["namespace"] or "default"

    @property
    def kinds(self) -> list[str]:
        """The kinds that the arguments name. What files hold is not known here."""
        named = (split_ref(ref)[0] for ref in self._named)
        return list(dict.fromkeys([*named, *(kind.__name__ for kind in self._listed)]))

    def require(self, *kinds: str) -> None:
        for kind in self.kinds:
            if kind not in kinds:
                raise InputError(f"{self._line.verb} takes a {' or a '.join(kinds)}, not a {kind}")

    def refs(self, session: Session) -> list[str]:
        """What is named one by one, whether or not it exists."""
        return self._named or [ref_of(d.manifest) for _, d in documents_of(self._line, session)]

    def find(self, session: Session, *, missing_ok: bool = False) -> list[Record]:
        """Names that do not exist go to `session.errors`."""
        state = session.sim.state
        for spelling in self.left_out:
            session.notice(
                f"{spelling} is not simulated, so `{self._line.verb}` does nothing to it"
            )
        found = [record for kind in self._listed for record in self._select(state, kind)]
        for ref in dict.fromkeys(self.refs(session)):
            if record := state.find(ref):
                found.append(record)
            elif not missing_ok:
                kind, _, name = split_ref(ref)
                session.errors.append(from_server(not_found(kind, name)))
        return found

    def find_some(self, session: Session, *, missing_ok: bool = False) -> list[Record]:
        """Like `find`. kubectl succeeds when a selector matches nothing, so that is noticed."""
        found = self.find(session, missing_ok=missing_ok)
        if self._listed and not found:
            session.notice(f"`{self._line}` matched no object, and so did nothing")
        return found

    def _select(self, state: State, kind: type[Manifest]) -> Iterator[Record]:
        namespace, selector = self._namespace(kind), self._line["selector"]
        fields = self._fields(kind)
        node = _ON_NODE.search(self._line["field-selector"] or "")
        records: list[Record]
        if kind is not Pod:
            records = list(state.all(kind))
        elif node:
            records = list(state.pods_on(node[1]).values())
        elif selector:
            records = list(state.select_pods(selector, namespace))
        else:
            records = list(state.pods.values())
        for record in sorted(records, key=lambda record: record.ref):
            if (
                namespace in (None, record.namespace)
                and (not selector or selector.matches(record.labels))
                and fields.matches(state, record)
            ):
                yield record


def split_changes(line: CommandLine, what: str, signs: str = "=") -> tuple[list[str], list[str]]:
    """The arguments that name objects, and the `key=value` or `key-` ones that follow them."""
    is_change = [word.endswith("-") or any(s in word[1:] for s in signs) for word in line.arguments]
    first = is_change.index(True) if any(is_change) else len(is_change)
    if not all(is_change[first:]):
        raise InputError(f"all resources must be specified before {what} changes")
    return line.arguments[:first], line.arguments[first:]
