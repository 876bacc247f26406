"""Seeded random clusters with devices, and claims that between them use every way to ask."""

from __future__ import annotations

import random

from tests.conformance.reference.random_cluster import HOST, Json, named

API = "resource.k8s.io/v1"
GPU, NIC, FPGA, SEAT = (f"{name}.example.com" for name in ("gpu", "nic", "fpga", "seat"))
ROOT = "resource.kubernetes.io/pcieRoot"
MODELS = {"t4": "16Gi", "a100": "40Gi", "h100": "80Gi"}
VERSIONS = ["1.9.0", "1.10.0", "2.0.0-rc.1", "2.0.0"]
RACKS = ["r1", "r2", "r3"]
_OF_GPU, _MEMORY = f'device.attributes["{GPU}"]', f'device.capacity["{GPU}"].memory'


class Generator:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.names = [f"node-{i}" for i in range(self.rng.randint(4, 9))]

    def maybe(self, chance: float) -> bool:
        return self.rng.random() < chance

    def cluster(self) -> list[Json]:
        objects = [named("scheduling.k8s.io/v1", "PriorityClass", "high", value=1000)]
        objects.append(named("v1", "Namespace", "lab"))
        objects[-1]["metadata"]["labels"] = {"resource.kubernetes.io/admin-access": "true"}
        for driver in (GPU, NIC, FPGA, SEAT):
            objects.append(_class(driver.partition(".")[0], f'device.driver == "{driver}"'))
        large = f'{_MEMORY}.isGreaterThan(quantity("20G"))'
        objects.append(_class("large", f'device.driver == "{GPU}"', large))
        for name in self.names:
            objects += [self._node(name), *self._local_slices(name)]
        for rack in self.rng.sample(RACKS, 2):
            rule = {"key": "rack", "operator": "In", "values": [rack]}
            where = {"nodeSelector": {"nodeSelectorTerms": [{"matchExpressions": [rule]}]}}
            objects.append(_slice(FPGA, rack, self._plain("fpga", 4), where))
        objects.append(_slice(SEAT, "seats", self._plain("seat", 6), {"allNodes": True}))
        return objects

    def probe(self, name: str, existing: list[str]) -> tuple[Json, list[Json]]:
        """A pod and its new claims. It may also use some of the `existing` claims."""
        rng = self.rng
        shared = rng.sample(existing, min(len(existing), rng.choice([0, 0, 0, 0, 1, 1, 2])))
        count = rng.choice([0, 0, 1] if shared else [1, 1, 1, 2])
        claims = [self._claim(f"{name}-{index}") for index in range(count)]
        names = shared + [claim["metadata"]["name"] for claim in claims]
        resources = {"requests": {"cpu": rng.choice(["100m", "100m", "500m", "2"])}}
        spec: Json = {
            "containers": [{"name": "main", "image": "app:1", "resources": resources}],
            "resourceClaims": [{"name": each, "resourceClaimName": each} for each in names],
        }
        if self.maybe(0.4 if shared else 0.15):
            spec["nodeSelector"] = {"rack": rng.choice(RACKS)}
        if self.maybe(0.15):
            spec["priorityClassName"] = "high"
        return named("v1", "Pod", name, "lab", spec=spec), claims

    def _node(self, name: str) -> Json:
        size = {"cpu": self.rng.choice(["2", "4", "8"]), "memory": "16Gi", "pods": "110"}
        node = named("v1", "Node", name, status={"capacity": size, "allocatable": size})
        node["metadata"]["labels"] = {HOST: name, "rack": self.rng.choice(RACKS)}
        return node

    def _local_slices(self, node: str) -> list[Json]:
        where, slices = {"nodeName": node}, []
        if self.maybe(0.7):
            slices.append(_slice(NIC, node, self._plain("nic", 3), where))
        if self.maybe(0.15):
            return slices
        gpus = [self._gpu(index) for index in range(self.rng.choice([2, 4, 4, 6, 8]))]
        self.rng.shuffle(gpus)
        match self.rng.choice(["whole"] * 12 + ["split", "outdated", "incomplete"]):
            case "split":
                halves = enumerate((gpus[::2], gpus[1::2]))
                return slices + [_slice(GPU, node, half, where, n, count=2) for n, half in halves]
            case "outdated":
                slices.append(_slice(GPU, node, gpus, where))
                return [*slices, _slice(GPU, node, gpus[1:], where, 1, generation=2)]
            case form:
                return [*slices, _slice(GPU, node, gpus, where, count=1 + (form == "incomplete"))]

    def _gpu(self, index: int) -> Json:
        model = self.rng.choice(list(MODELS))
        attributes = {
            "model": {"string": model},
            "index": {"int": index},
            "driverVersion": {"version": self.rng.choice(VERSIONS)},
            **({"ecc": {"bool": self.maybe(0.7)}} if self.maybe(0.8) else {}),
            **self._root(),
        }
        capacity = {"memory": {"value": MODELS[model]}}
        return {"name": f"gpu-{index}", "attributes": attributes, "capacity": capacity}

    def _plain(self, kind: str, most: int) -> list[Json]:
        count = self.rng.randint(1, most)
        return [{"name": f"{kind}-{i}", "attributes": self._root()} for i in range(count)]

    def _root(self) -> Json:
        return {ROOT: {"string": f"pci{self.rng.randrange(2)}"}} if self.maybe(0.9) else {}

    def _claim(self, name: str) -> Json:
        requests, names = [], []
        for request in "abc"[: self.rng.choice([1, 1, 1, 2, 2, 3])]:
            names.append(request)
            if self.maybe(0.3):
                ways = [{"name": way, **self._ask()} for way in "xyz"[: self.rng.randint(2, 3)]]
                requests.append({"name": request, "firstAvailable": ways})
                names.append(f"{request}/x")
            else:
                admin = {"adminAccess": True} if self.maybe(0.08) else {}
                requests.append({"name": request, "exactly": self._ask() | admin})
        devices: Json = {"requests": requests}
        if self.maybe(0.35):
            attribute = self.rng.choice([ROOT, ROOT, f"{GPU}/model", f"{GPU}/driverVersion"])
            some = self.rng.sample(names, self.rng.randint(0, min(2, len(names))))
            devices["constraints"] = [{"matchAttribute": attribute, "requests": some}]
        return named(API, "ResourceClaim", name, "lab", spec={"devices": devices})

    def _ask(self) -> Json:
        kinds = {"gpu": 24, "large": 6, "nic": 6, "fpga": 4, "seat": 3, "absent": 1}
        [kind] = self.rng.choices(list(kinds), list(kinds.values()))
        ask: Json = {"deviceClassName": kind}
        if kind in ("gpu", "large") and self.maybe(0.6):
            ask["selectors"] = _selectors(*self.rng.sample(self._tests(), self.rng.randint(1, 2)))
        if self.maybe(0.12):
            return ask | {"allocationMode": "All"}
        return ask | ({"count": self.rng.choice([2, 2, 3])} if self.maybe(0.35) else {})

    def _tests(self) -> list[str]:
        model, version = self.rng.choice(list(MODELS)), self.rng.choice(VERSIONS)
        size = self.rng.choice(["16Gi", "40960Mi", "42G", "0.078125Ti"])
        return [
            f'{_OF_GPU}.model == "{model}"',
            f"{_OF_GPU}.model in ['{model}', 'h100']",
            f'{_OF_GPU}.model.upperAscii().matches("^[AH]1")',
            f"{_OF_GPU}.index % 2 == 0",
            f'{_MEMORY}.compareTo(quantity("{size}")) >= 0',
            f'{_MEMORY} == quantity("{size}")',
            f'{_MEMORY}.sub(quantity("1Gi")).asInteger() < 50000000000',
            f'!{_OF_GPU}.driverVersion.isLessThan(semver("{version}"))',
            f"{_OF_GPU}.driverVersion.major() == 2",
            f"has({_OF_GPU}.ecc) && {_OF_GPU}.ecc",
            f"{_OF_GPU}.?ecc.orValue(true)",
            f"cel.bind(gpu, {_OF_GPU}, gpu.index < 3 || gpu.model == '{model}')",
            '!("speed" in device.attributes["other.example.com"])',
            f"{_OF_GPU}.ecc"
            if self.maybe(0.3)
            else '"resource.kubernetes.io" in device.attributes',
        ]


def _selectors(*expressions: str) -> list[Json]:
    return [{"cel": {"expression": expression}} for expression in expressions]


def _class(name: str, *expressions: str) -> Json:
    return named(API, "DeviceClass", name, spec={"selectors": _selectors(*expressions)})


def _slice(
    driver: str,
    pool: str,
    devices: list[Json],
    where: Json,
    number: int = 0,
    *,
    count: int = 1,
    generation: int = 1,
) -> Json:
    about = {"name": pool, "generation": generation, "resourceSliceCount": count}
    spec = {"driver": driver, "pool": about, "devices": devices, **where}
    return named(API, "ResourceSlice", f"{pool}-{driver}-{number}", spec=spec)
