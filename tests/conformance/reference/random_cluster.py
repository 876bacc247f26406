"""Seeded random clusters and pods that between them use every placement constraint."""

from __future__ import annotations

import random
from typing import Any

Json = dict[str, Any]

HOST, ZONE, GPU = "kubernetes.io/hostname", "topology.kubernetes.io/zone", "nvidia.com/gpu"
APPS = ["web", "api", "cache", "db"]
IMAGES = [f"registry.example/{app}:1" for app in APPS]
NAMESPACES = {"default": {}, "blue": {"team": "blue"}, "green": {"team": "green"}}
PRIORITIES = {"low": 10, "medium": 100, "high": 1000}
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
NODE_LABELS = {
    "disk": ["ssd", "nvme", "hdd"],
    "cores": ["4", "16", "64"],
    "rack": ["r1", "r2", "r3"],
}


def named(api: str, kind: str, name: str, namespace: str | None = None, **body: Any) -> Json:
    meta = {"name": name, **({"namespace": namespace} if namespace else {})}
    return {"apiVersion": api, "kind": kind, "metadata": meta, **body}


class Generator:
    def __init__(self, seed: int, crowded: bool) -> None:
        self.rng = random.Random(seed)
        self.crowded = crowded  # full nodes and mixed priorities, so that preemption has work
        self.names = [f"node-{i}" for i in range(self.rng.randint(4, 8 if crowded else 14))]

    def maybe(self, chance: float) -> bool:
        return self.rng.random() < chance

    def fixtures(self) -> list[Json]:
        objects = []
        for name, labels in NAMESPACES.items():
            objects.append(named("v1", "Namespace", name))
            objects[-1]["metadata"]["labels"] = labels
        objects += [
            named("scheduling.k8s.io/v1", "PriorityClass", name, value=value)
            for name, value in PRIORITIES.items()
        ]
        objects += [
            named(
                "v1",
                "Service",
                app,
                "default",
                spec={"selector": {"app": app}, "ports": [{"port": 80}]},
            )
            for app in APPS
            if self.maybe(0.4)
        ]
        return objects

    def node(self, name: str) -> Json:
        pick = self.rng.choice
        room = {
            "cpu": pick(["3920m", "4", "7910m"] + ["16"] * (not self.crowded)),
            "memory": pick(["7621332Ki", "16Gi", "31G"]),
            "ephemeral-storage": "50Gi",
            "pods": pick(["110", "110", "110", "6"]),
        }
        if self.maybe(0.3):
            room[GPU] = pick(["1", "4"])
        labels = {HOST: name} | {k: pick(v) for k, v in NODE_LABELS.items() if self.maybe(0.75)}
        if self.maybe(0.92):
            labels[ZONE] = pick("abc")
        effects = ["NoSchedule", "PreferNoSchedule", "PreferNoSchedule", "NoExecute"]
        taints = [
            {"key": key, "value": pick(["x", "y"]), "effect": pick(effects)}
            for key in ("dedicated", "spot")
            if self.maybe(0.17)
        ]
        images = [
            {"names": [image], "sizeBytes": (i + 1) * 310_000_000}
            for i, image in enumerate(IMAGES)
            if self.maybe(0.25)
        ]
        made = named(
            "v1",
            "Node",
            name,
            spec={"taints": taints, "unschedulable": self.maybe(0.06)},
            status={"capacity": room, "allocatable": room, "images": images},
        )
        made["metadata"]["labels"] = labels
        return made

    def resident(self, name: str, node: str) -> Json:
        pod = self._pod(name, constraints=0.12)
        pod["spec"]["nodeName"] = node
        if self.crowded:
            pod["spec"]["priorityClassName"] = self.rng.choice(["low", "low", "medium", "high"])
        return pod

    def probe(self, name: str) -> Json:
        pod = self._pod(name, constraints=0.18 if self.crowded else 0.3)
        spec, pick = pod["spec"], self.rng.choice
        if self.crowded:
            spec["priorityClassName"] = pick(["medium", "high", "high"])
            spec["containers"][0]["resources"] = {"requests": {"cpu": pick(["2", "3", "3500m"])}}
            spec.pop("resources", None)
        if self.maybe(0.15):
            spec["nodeSelector"] = {"disk": pick(NODE_LABELS["disk"])}
        affinity = {}
        if self.maybe(0.25):
            affinity[REQUIRED] = {"nodeSelectorTerms": self._some(self._node_term)}
        if self.maybe(0.35):
            affinity[PREFERRED] = self._some(
                lambda: {"weight": self.rng.randint(1, 100), "preference": self._node_term()}
            )
        if affinity:
            spec.setdefault("affinity", {})["nodeAffinity"] = affinity
        if self.maybe(0.5):
            spec["tolerations"] = self._some(self._toleration)
        if self.maybe(0.4):
            keys = self.rng.sample([HOST, ZONE, "rack"], self.rng.randint(1, 2))
            spec["topologySpreadConstraints"] = [self._spread(pod, key) for key in keys]
        return pod

    def _some(self, make: Any) -> list[Json]:
        return [make() for _ in range(self.rng.choice([1, 1, 2, 3]))]

    def _container(self, name: str) -> Json:
        pick = self.rng.choice
        wanted = {
            "cpu": pick(["50m", "0.25", "500m", "1", "1.5"]),
            "memory": pick(["64Mi", "200M", "1Gi", "1.5Gi", "3e9"]),
        }
        wanted = {key: value for key, value in wanted.items() if self.maybe(0.85)}
        if self.maybe(0.08):
            wanted["ephemeral-storage"] = pick(["1Gi", "30Gi"])
        resources = {"limits" if self.maybe(0.15) else "requests": wanted}
        if self.maybe(0.05):
            resources.setdefault("limits", {})[GPU] = "1"
        return {"name": name, "image": pick(IMAGES), "resources": resources}

    def _pod(self, name: str, constraints: float) -> Json:
        pick = self.rng.choice
        spec: Json = {"containers": [self._container(f"c{i}") for i in range(pick([1, 1, 2]))]}
        if self.maybe(0.2):
            spec["initContainers"] = [
                self._container(f"init{i}")
                | ({"restartPolicy": "Always"} if self.maybe(0.4) else {})
                for i in range(pick([1, 2]))
            ]
        if self.maybe(0.15):
            port = {
                "containerPort": 80,
                "hostPort": pick([80, 443]),
                "protocol": pick(["TCP", "UDP"]),
            }
            spec["containers"][0]["ports"] = [port | pick([{}, {}, {"hostIP": "127.0.0.2"}])]
        for kind in ("podAffinity", "podAntiAffinity"):
            rules = {}
            if self.maybe(constraints * 0.7):
                rules[REQUIRED] = [self._pod_term() for _ in range(pick([1, 1, 1, 2]))]
            if self.maybe(constraints):
                rules[PREFERRED] = self._some(
                    lambda: {
                        "weight": self.rng.randint(1, 100),
                        "podAffinityTerm": self._pod_term(),
                    }
                )
            if rules:
                spec.setdefault("affinity", {})[kind] = rules
        made = named("v1", "Pod", name, pick(["default"] * 4 + list(NAMESPACES)), spec=spec)
        made["metadata"]["labels"] = {"app": pick(APPS), "release": pick(["1", "2"])}
        return made

    def _selector(self) -> Json:
        if self.maybe(0.65):
            return {"matchLabels": {"app": self.rng.choice(APPS)}}
        operator = self.rng.choice(["In", "In", "NotIn"])
        return {
            "matchExpressions": [
                {"key": "app", "operator": operator, "values": self.rng.sample(APPS, 2)}
            ]
        }

    def _pod_term(self) -> Json:
        pick = self.rng.choice
        scope = pick(
            [{}] * 5
            + [
                {"namespaces": ["blue", "default"]},
                {"namespaceSelector": {}},
                {"namespaceSelector": {"matchLabels": {"team": "green"}}},
            ]
        )
        keys = pick(
            [{}] * 5 + [{"matchLabelKeys": ["release"]}, {"mismatchLabelKeys": ["release"]}]
        )
        return {
            "labelSelector": self._selector(),
            "topologyKey": pick([HOST, HOST, ZONE, "rack"]),
            **scope,
            **keys,
        }

    def _node_term(self) -> Json:
        pick = self.rng.choice
        if self.maybe(0.12):
            return {
                "matchFields": [
                    {
                        "key": "metadata.name",
                        "operator": pick(["In", "NotIn"]),
                        "values": [pick(self.names)],
                    }
                ]
            }
        expressions = []
        for key in self.rng.sample(list(NODE_LABELS), pick([1, 1, 2])):
            operator = pick(
                ["In", "NotIn", "Exists", "DoesNotExist"] + ["Gt", "Lt"] * 2 * (key == "cores")
            )
            count = {"In": 2, "NotIn": 1, "Gt": 1, "Lt": 1}.get(operator)
            values = {"values": self.rng.sample(NODE_LABELS[key], count)} if count else {}
            expressions.append({"key": key, "operator": operator, **values})
        return {"matchExpressions": expressions}

    def _toleration(self) -> Json:
        pick = self.rng.choice
        key = pick(["dedicated", "spot", "node.kubernetes.io/unschedulable"])
        match = pick(
            [
                {"key": key, "operator": "Exists"},
                {"key": key, "value": pick("xy")},
                {"key": key, "operator": "Equal", "value": "x"},
                {"operator": "Exists"},
            ]
        )
        return match | pick([{}, {}, {"effect": "NoSchedule"}, {"effect": "PreferNoSchedule"}])

    def _spread(self, pod: Json, key: str) -> Json:
        pick = self.rng.choice
        own = {"matchLabels": {"app": pod["metadata"]["labels"]["app"]}}
        rule = {
            "maxSkew": pick([1, 1, 2]),
            "topologyKey": key,
            "whenUnsatisfiable": pick(["DoNotSchedule", "ScheduleAnyway"]),
            "labelSelector": own if self.maybe(0.7) else self._selector(),
        }
        if rule["whenUnsatisfiable"] == "DoNotSchedule" and self.maybe(0.25):
            rule["minDomains"] = pick([2, 4])
        for policy in ("nodeAffinityPolicy", "nodeTaintsPolicy"):
            if self.maybe(0.3):
                rule[policy] = pick(["Honor", "Ignore"])
        if self.maybe(0.2):
            rule["matchLabelKeys"] = ["release"]
        return rule

    def profile(self) -> Json | None:
        """A scheduler profile other than the default, for one cluster in four."""
        weights = [
            {"name": "cpu", "weight": 2},
            {"name": "memory", "weight": 1},
            {"name": GPU, "weight": 3},
        ]
        shape = [
            {"utilization": 0, "score": 0},
            {"utilization": 70, "score": 10},
            {"utilization": 100, "score": 3},
        ]
        configs = [
            {
                "name": "NodeResourcesFit",
                "args": {"scoringStrategy": {"type": "MostAllocated", "resources": weights}},
            },
            {
                "name": "NodeResourcesFit",
                "args": {
                    "scoringStrategy": {
                        "type": "RequestedToCapacityRatio",
                        "resources": weights,
                        "requestedToCapacityRatio": {"shape": shape},
                    }
                },
            },
            {
                "name": "PodTopologySpread",
                "args": {
                    "defaultingType": "List",
                    "defaultConstraints": [
                        {"maxSkew": 1, "topologyKey": ZONE, "whenUnsatisfiable": "ScheduleAnyway"}
                    ],
                },
            },
            {"name": "InterPodAffinity", "args": {"hardPodAffinityWeight": 40}},
        ]
        if not self.maybe(0.25):
            return None
        score = {
            "disabled": [{"name": "ImageLocality"}],
            "enabled": [{"name": "NodeResourcesFit", "weight": 5}],
        }
        chosen = {config["name"]: config for config in self.rng.sample(configs, 2)}  # one a plugin
        return {
            "schedulerName": "default-scheduler",
            "pluginConfig": list(chosen.values()),
            **({"plugins": {"score": score}} if self.maybe(0.5) else {}),
        }
