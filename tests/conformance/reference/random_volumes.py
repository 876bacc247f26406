"""Seeded random clusters whose nodes have attach limits and report their storage capacity."""

from __future__ import annotations

from tests.conformance.reference import random_cluster
from tests.conformance.reference.random_cluster import HOST, ZONE, Json, named

STORAGE = "storage.k8s.io/v1"
EBS, PD, LVM = "ebs.csi.aws.com", "pd.csi.storage.gke.io", "lvm.example.com"
CLASSES = {
    "ebs": EBS,
    "legacy": "kubernetes.io/aws-ebs",
    "pd": PD,
    "lvm": LVM,
    "lvm-a": LVM,
    "static": "kubernetes.io/no-provisioner",
}
SIZES = ["1Gi", "5Gi", "10Gi", "20Gi"]


class Generator(random_cluster.Generator):
    """Each probe has unbound claims of its own, so that no decision changes a later one."""

    def __init__(self, seed: int, crowded: bool, probes: int) -> None:
        super().__init__(seed, crowded)
        self._bound = [f"bound-{index}" for index in range(3 * len(self.names))]
        counts = [0, 0, 0, 0, 1] if crowded else [0, 1, 1, 2, 2]
        self._unbound = {f"probe-{i}": self.rng.choice(counts) for i in range(probes)}

    def fixtures(self) -> list[Json]:
        objects = super().fixtures()
        for name, provisioner in CLASSES.items():
            body: Json = {"provisioner": provisioner, "volumeBindingMode": "WaitForFirstConsumer"}
            if name == "lvm-a":
                rule = {"key": ZONE, "values": ["a"]}
                body["allowedTopologies"] = [{"matchLabelExpressions": [rule]}]
            objects.append(named(STORAGE, "StorageClass", name, **body))
        for driver, chance in ((LVM, 0.9), (PD, 0.5)):
            spec = {"storageCapacity": self.maybe(chance)}
            objects.append(named(STORAGE, "CSIDriver", driver, spec=spec))
        objects += [self._drivers(name) for name in self.names if self.maybe(0.97)]
        places = [{"matchLabels": {HOST: name}} for name in self.names]
        objects += [self._report(f"lvm-{i}", "lvm", place) for i, place in enumerate(places)]
        outside_b = {"matchExpressions": [{"key": ZONE, "operator": "NotIn", "values": ["b"]}]}
        wide = [{"matchLabels": {ZONE: zone}} for zone in "abc"] + [outside_b, {}, None]
        for index in range(6):
            of = self.rng.choice(["pd", "pd", "lvm-a", "ebs"])
            objects.append(self._report(f"wide-{index}", of, self.rng.choice(wide)))
        for name in self._bound:
            objects += self._bound_pair(name)
        for probe, count in self._unbound.items():
            for index in range(count):
                objects += self._unbound_claim(f"{probe}-{index}")
        return objects

    def node(self, name: str) -> Json:
        made = super().node(name)
        made["spec"] = {}
        room = made["status"]["allocatable"]
        room |= {"cpu": "64", "memory": "256Gi", "pods": "110"}
        if self.maybe(0.3):  # what older kubelets wrote, and no scheduler reads now
            room["attachable-volumes-aws-ebs"] = "0"
        return made

    def resident(self, name: str, node: str) -> Json:
        pod = self._user(name, [], ["low", "low", "medium", "high"])
        pod["spec"]["nodeName"] = node
        return pod

    def probe(self, name: str) -> Json:
        own = [f"{name}-{index}" for index in range(self._unbound[name])]
        pod = self._user(name, own, ["medium", "high"])
        if self.maybe(0.8 if self.crowded else 0.5):
            pod["spec"]["nodeSelector"] = {ZONE: self.rng.choice("abc")}
        return pod

    def profile(self) -> None:
        return None

    def _user(self, name: str, claims: list[str], priorities: list[str]) -> Json:
        pick = self.rng.choice
        claims = claims + self.rng.sample(self._bound, pick([0, 1, 1, 2] if claims else [1, 2, 3]))
        sources = [{"persistentVolumeClaim": {"claimName": claim}} for claim in claims]
        sources += [self._inline() for _ in range(pick([0, 0, 1, 2]))]
        spec = {
            "containers": [{"name": "main", "image": "app:1"}],
            "volumes": [{"name": f"v{index}", **each} for index, each in enumerate(sources)],
            **({"priorityClassName": pick(priorities)} if self.crowded else {}),
        }
        made = named("v1", "Pod", name, "default", spec=spec)
        made["metadata"]["labels"] = {"app": pick(random_cluster.APPS)}
        return made

    def _inline(self) -> Json:
        pick = self.rng.choice
        mode = {"readOnly": self.maybe(0.6)}
        monitors = self.rng.sample(["m1:6789", "m2:6789", "m3:6789"], pick([1, 2]))
        target = {"targetPortal": "storage.example:3260", "lun": pick([0, 1])}
        return pick(
            [
                {"awsElasticBlockStore": {"volumeID": f"vol-{pick('012')}", **mode}},
                {"gcePersistentDisk": {"pdName": f"disk-{pick('01')}", **mode}},
                {
                    "rbd": {
                        "monitors": monitors,
                        "image": "a",
                        **pick([{}, {"pool": "rbd"}]),
                        **mode,
                    }
                },
                {"iscsi": {**target, "iqn": "iqn.2026-01.com.example:a", **mode}},
                {"csi": {"driver": EBS}},
            ]
        )

    def _drivers(self, node: str) -> Json:
        drivers = [
            {"name": name, "nodeID": node}
            | ({"allocatable": {"count": self.rng.randint(0, 4)}} if self.maybe(chance) else {})
            for name, chance in ((EBS, 0.95), (PD, 0.8), (LVM, 0.3))
        ]
        return named(STORAGE, "CSINode", node, spec={"drivers": drivers})

    def _report(self, name: str, of: str, place: Json | None) -> Json:
        sizes = {
            key: self.rng.choice(SIZES)
            for key, chance in (("capacity", 0.9), ("maximumVolumeSize", 0.3))
            if self.maybe(chance)
        }
        body = {"storageClassName": of, "nodeTopology": place, **sizes}
        return named(STORAGE, "CSIStorageCapacity", name, "default", **body)

    def _bound_pair(self, name: str) -> list[Json]:
        pick = self.rng.choice
        handle = f"vol-{self.rng.randrange(2 * len(self._bound))}"  # a few volumes share one
        source = pick(
            [{"csi": {"driver": EBS, "volumeHandle": handle}}] * 4
            + [{"csi": {"driver": PD, "volumeHandle": handle}}] * 2
            + [
                {"awsElasticBlockStore": {"volumeID": pick([handle, f"aws://a/{handle}"])}},
                {"gcePersistentDisk": {"pdName": name}},
                {"nfs": {"server": "files.example", "path": "/"}},
            ]
        )
        volume = self._volume(name, "ebs", source, confined=self.maybe(0.1))
        claim = _claim(name, "ebs", "1Gi", volumeName=name)
        claim["metadata"]["annotations"] = {"pv.kubernetes.io/bind-completed": "yes"}
        volume["spec"]["claimRef"] = {"namespace": "default", "name": name}
        return [each | {"status": {"phase": "Bound"}} for each in (volume, claim)]

    def _unbound_claim(self, name: str) -> list[Json]:
        of = self.rng.choice(list(CLASSES))
        claim = _claim(name, of, self.rng.choice(SIZES), selector={"matchLabels": {"for": name}})
        if not self.maybe(0.9 if of == "static" else 0.2):
            return [claim]
        volume = self._volume(name, of, {"csi": {"driver": EBS, "volumeHandle": name}}, True)
        volume["metadata"]["labels"] = {"for": name}
        return [volume | {"status": {"phase": "Available"}}, claim]

    def _volume(self, name: str, of: str, source: Json, confined: bool) -> Json:
        spec = {"capacity": {"storage": "10Gi"}, "accessModes": ["ReadWriteOnce"], **source}
        if confined:
            rule = {"key": ZONE, "operator": "In", "values": self.rng.sample("abc", 2)}
            spec["nodeAffinity"] = {
                "required": {"nodeSelectorTerms": [{"matchExpressions": [rule]}]}
            }
        return named("v1", "PersistentVolume", name, spec=spec | {"storageClassName": of})


def _claim(name: str, of: str, size: str, **more: object) -> Json:
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}}
    spec = spec | {"storageClassName": of} | more
    return named("v1", "PersistentVolumeClaim", name, "default", spec=spec)
