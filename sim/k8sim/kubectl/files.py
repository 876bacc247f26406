"""The objects in the files that `-f` names."""

from collections.abc import Iterator

from k8sim.kubectl.command_line import CommandLine
from k8sim.kubectl.session import Session
from k8sim.manifests.bundle import Document
from k8sim_events.errors import InputError
from k8sim_events.objects.kinds import Manifest


def paths_of(line: CommandLine) -> list[str]:
    paths = [path for given in line["filename"] or () for path in given.split(",")]
    for path in paths:
        if path in ("", "-") or "://" in path:
            raise InputError("-f takes a file or a folder: save the manifest beside the scenario")
    return paths


def documents_of(line: CommandLine, session: Session) -> Iterator[tuple[str, Document]]:
    """Each object that `-l` selects, with its path, in the namespace that it will have."""
    asked, selector = line["namespace"], line["selector"]
    for path in paths_of(line):
        bundle = session.files[path]
        for notice in bundle.notices:
            session.notice(notice)
        if not bundle.documents and not bundle.left_out:
            session.errors.append(f"no objects passed to {line.verb}")
        for document in bundle.documents:
            manifest = document.manifest
            if selector and not selector.matches(manifest.labels):
                continue
            if asked and manifest.namespaced and manifest.namespace != asked:
                if manifest.namespace:
                    session.errors.append(
                        f'the namespace from the provided object "{manifest.namespace}" does not '
                        f'match the namespace "{asked}". '
                        f"You must pass '--namespace={manifest.namespace}' to perform this "
                        "operation."
                    )
                    continue
                manifest = manifest.detached()
                manifest.metadata.namespace = asked
                document = Document(manifest, document.source, document.stated)
            yield path, document


def ref_of(manifest: Manifest) -> str:
    """Its ref once the server has settled its namespace."""
    # Spelt out, as this runs for each object applied.
    kind, meta = type(manifest), manifest.metadata
    if kind.namespaced:
        return f"{kind.__name__}/{meta.namespace or 'default'}/{meta.name}"
    return f"{kind.__name__}/{meta.name}"
