"""`apply`, `create -f` and `replace`: the commands that send whole objects from files."""

from typing import ClassVar

from k8sim.api import Refused
from k8sim.api.errors import not_found
from k8sim.api.restore import restore
from k8sim.engine import Process
from k8sim.kubectl import flags
from k8sim.kubectl.command import Command
from k8sim.kubectl.command_line import CommandLine
from k8sim.kubectl.delete import CASCADE, delete_all, wait_until_gone
from k8sim.kubectl.files import documents_of, paths_of, ref_of
from k8sim.kubectl.flags import Flag, switch, unsupported
from k8sim.kubectl.last_applied import as_builtins, stated
from k8sim.kubectl.merging import three_way
from k8sim.kubectl.session import Session, from_server
from k8sim.manifests import Document
from k8sim.manifests.gaps import Inventory, fill_gaps
from k8sim_events.errors import InputError
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.pod import Pod
from k8sim_events.state import Record

_COMMON = (*flags.FILES, flags.DRY_RUN, switch("save-config"))
_DELETING = (flags.FORCE, flags.GRACE_PERIOD, flags.TIMEOUT, CASCADE, switch("wait"))


class FromFiles(Command):
    def __init__(self, line: CommandLine) -> None:
        super().__init__(line)
        if line.arguments or not paths_of(line):
            raise InputError(f"{line.verb} takes its objects from files: name each with -f")

    def recreate(self, session: Session, live: list[Record]) -> Process:
        """The first half of `--force`."""
        grace = self.line["grace-period"]
        awaited = delete_all(session, live, None if grace < 0 else grace, self.line["cascade"])
        yield from wait_until_gone(session, awaited, self.line["timeout"])


class Create(FromFiles):
    """Also what `apply` does with an object that does not exist."""

    flags: ClassVar[tuple[Flag, ...]] = (
        *_COMMON,
        flags.SELECTOR,
        flags.RAW,
        unsupported("edit", "edit the file"),
    )

    def run(self, session: Session) -> Process:
        documents = list(documents_of(self.line, session))
        is_dump = any(isinstance(d.manifest, Pod) and d.manifest.status.phase for _, d in documents)
        if is_dump:
            documents = _completed(session, documents)
        applying = self.line.verb == "apply"
        remembering = applying or self.line["save-config"]
        remembered, find = session.last_applied.documents, session.sim.state.find
        for path, document in documents:
            manifest = document.manifest
            if applying and not manifest.metadata.name and manifest.metadata.generate_name:
                session.errors.append(
                    f"from {manifest.metadata.generate_name}: cannot use generate name with apply"
                )
                continue
            live = find(ref_of(manifest))
            if live and applying:
                with session.carrying_on():
                    yield from self.merge(session, document, live)
                continue
            try:  # not `carrying_on`, which would double this loop's own time
                if is_dump and document.server_written and not live:
                    record = restore(session.sim, session.api, manifest, session.cause)
                else:
                    record = session.api.create(manifest, session.cause)
            except Refused as refusal:
                session.errors.append(from_server(refusal, f'error when creating "{path}": '))
            else:
                if remembering:
                    remembered[record.uid] = document

    def merge(self, session: Session, document: Document, live: Record) -> Process:
        raise NotImplementedError


class Apply(Create):
    flags = (
        *_COMMON,
        *_DELETING,
        flags.SELECTOR,
        flags.ALL,
        flags.SUBRESOURCE,
        switch("server-side"),
        switch("force-conflicts"),
        switch("overwrite", default=True),
        unsupported("prune", "add a delete step for what the files no longer hold"),
        flags.many("prune-allowlist"),
    )

    def __init__(self, line: CommandLine) -> None:
        super().__init__(line)
        if not line["overwrite"]:
            raise InputError("--overwrite=false is not simulated; leave it out")

    def merge(self, session: Session, document: Document, live: Record) -> Process:
        if self.line["server-side"]:
            session.notice("`apply --server-side` merges as client-side apply does: no conflicts")
        memory = session.last_applied
        new, current = stated(document), as_builtins(session.editable(live))
        merged = three_way(memory.of(live), new, current)
        if memory.is_assumed(live) and merged != three_way({}, new, current):
            session.notice(
                f"apply took from {live.ref} the fields that its file lacks: the dump does not "
                "tell what was last applied to it, so its spec was assumed to be that"
            )
        try:
            if merged != current:
                session.update_to(merged, document.source)
        except Refused as refusal:
            if not self.line["force"] or refusal.reason != "Invalid":
                raise
            yield from self.recreate(session, [live])
            live = session.api.create(document.manifest, session.cause)
        memory.documents[live.uid] = document


class Replace(FromFiles):
    flags = (*_COMMON, *_DELETING, flags.RAW, flags.SUBRESOURCE)

    def run(self, session: Session) -> Process:
        documents = list(documents_of(self.line, session))
        state = session.sim.state
        if self.line["force"]:
            found = (state.find(ref_of(document.manifest)) for _, document in documents)
            yield from self.recreate(session, [record for record in found if record])
        for path, document in documents:
            try:
                uid = self._replace(session, document.manifest).uid
            except Refused as refusal:
                session.errors.append(from_server(refusal, f'error when replacing "{path}": '))
            else:
                session.last_applied.documents[uid] = document if self.line["save-config"] else None

    def _replace(self, session: Session, manifest: Manifest) -> Record:
        if self.line["force"]:
            return session.api.create(manifest, session.cause)
        live = session.sim.state.find(ref_of(manifest))
        if live is None:
            raise not_found(manifest.kind, manifest.name)
        new = manifest.detached()
        new.metadata.namespace = live.namespace
        if hasattr(new, "status"):
            new.status = getattr(session.editable(live), "status", None)
        session.update(new)
        return live


def _completed(session: Session, dump: list[tuple[str, Document]]) -> list[tuple[str, Document]]:
    """A dump with owners first, and with stand-ins for what neither it nor the cluster has."""
    paths = {ref_of(document.manifest): path for path, document in dump}
    inventory = Inventory(document for _, document in dump)
    fill_gaps(inventory)
    session.notice("a dump that is applied keeps its statuses, owners and placements")
    for notice in inventory.notices:
        session.notice(notice)
    return [
        (paths.get(ref, document.source), document)
        for documents in inventory.documents.values()
        for document in documents.values()
        if (ref := ref_of(document.manifest)) in paths or not session.sim.state.find(ref)
    ]
