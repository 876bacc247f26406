"""The objects of the starting cluster, each once, by kind and name."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import TypeVar, cast

from k8sim.manifests.bundle import Document
from k8sim_events.errors import InputError
from k8sim_events.facts.base import generated_uid
from k8sim_events.objects.kinds import KINDS, Manifest
from k8sim_events.objects.meta import KubeObject
from k8sim_events.objects.pod import Pod, PodSpec
from k8sim_events.objects.shape import digest
from k8sim_events.wording import some

T = TypeVar("T", bound=KubeObject)

INFERRED = "sim/inferred"
"""The annotation of an object that no file holds."""


class Inventory:
    """The documents given are never changed: a scenario may be run many times."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self.documents: dict[str, dict[tuple[str, str], Document]] = {kind: {} for kind in KINDS}
        self.injected: dict[str, PodSpec] = {}
        """By a workload's ref, the spec of a pod that has more containers than its template."""
        self.notices: list[str] = []
        replaced = []
        for number, document in enumerate(documents):
            obj = document.manifest
            namespace = (obj.namespace or "default") if obj.namespaced else ""
            if namespace != obj.namespace:
                obj = obj.detached()
                obj.metadata.namespace = namespace
                document = Document(obj, document.source, document.stated)
            known, key = self.documents[obj.kind], (namespace, obj.name or f"/{number}")
            earlier = known.setdefault(key, document)
            if earlier is document or earlier.manifest == obj:
                continue
            if earlier.server_written != document.server_written:
                raise InputError(
                    f"{document.source}: {obj.kind} {obj.name} is also in {earlier.source}; "
                    "to change an object of a dump, `kubectl apply` the manifest in a step"
                )
            known[key] = document
            if not obj.uid or obj.uid != earlier.manifest.uid:
                replaced.append(f"{obj.ref} in {document.source}")
        self.notice("defined twice, and the later stands", replaced)
        self.pods = self.dumped(Pod)
        """Those that existed in a real cluster."""
        self.families: defaultdict[str, list[Pod]] = defaultdict(list)
        """`pods` by the uid of their controller."""
        for pod in self.pods:
            if owner := pod.controller:
                self.families[owner.uid].append(pod)

    def get(self, kind: type[T], namespace: str, name: str) -> T | None:
        document = self.documents[kind.__name__].get((namespace, name))
        return cast("T | None", document and document.manifest)

    def dumped(self, kind: type[T]) -> list[T]:
        documents = self.documents[kind.__name__].values()
        return cast("list[T]", [doc.manifest for doc in documents if doc.server_written])

    def add(self, obj: Manifest) -> None:
        """Add an object of our own making, as one that existed."""
        obj.api_version = obj.versions[0]
        obj.metadata.annotations = {**obj.annotations, INFERRED: "true"}
        self.put(obj)

    def put(self, obj: Manifest) -> None:
        """From now on `obj` counts as an object that existed."""
        obj.metadata.uid = obj.uid or generated_uid(int(digest(obj.ref), 16))
        self.documents[obj.kind][obj.namespace, obj.name] = Document(obj, "the dump")

    def notice(self, text: str, names: Collection[str]) -> None:
        """Say `text` of `names`, if there are any."""
        if names:
            self.notices.append(f"{text}: {some(names)}")


def is_active(pod: Pod) -> bool:
    return not pod.status.finished and not pod.metadata.deletion_timestamp
