"""Seeded random faults of every kind, each of which ends."""

from k8sim_events.objects.node import HOSTNAME, ZONE

KINDS = [
    *["power"] * 4,
    *["partition", "not-ready", "control-plane", "reclaim"] * 2,
    *["pod-kill", "crash", "memory-hog", "image-pull"],
]


class Troubles:
    def __init__(self, rng, nodes, workloads):
        self.rng, self.nodes, self.workloads = rng, nodes, workloads
        self.spot_nodes = []
        """A node for each reclaim, since a step that names a node which is gone is refused."""

    def step(self):
        fail = self.fail()
        if fail["kind"] not in ("pod-kill", "crash"):
            fail["for"] = self.seconds(0, 20, 52, 200, 600)
        return {"fail": fail}

    def fault(self, until_s):
        fault = {"fail": self.fail(), "mtbf": self.times(100, 900), "until": f"{until_s}s"}
        if fault["fail"]["kind"] not in ("pod-kill", "crash"):
            fault["mttr"] = self.times(5, 100)
        return fault

    def seconds(self, *choices):
        return f"{self.rng.choice(choices)}s"

    def times(self, *means):
        mean = self.seconds(*means)
        shaped = {"mean": mean, "distribution": self.rng.choice(["weibull", "lognormal"])}
        return self.rng.choice([mean, shaped | {"shape": 0.8}, [mean, "1s"]])

    def fail(self):
        pick = self.rng.choice
        kind = pick(KINDS)
        some = pick([{}, {}, {"count": 1}, {"count": "50%"}])
        flap = pick([{}, {}, {"flap": {"down": self.seconds(5, 70), "up": self.seconds(1, 30)}}])
        pods = {"selector": f"app in (anchor, {pick(list(self.workloads))})"} | some
        match kind:
            case "control-plane":
                details = flap
            case "reclaim":
                self.spot_nodes.append(f"spot{len(self.spot_nodes)}")
                notice = {"notice": self.seconds(0, 30, 120), "drain": pick([True, False])}
                details = {"nodes": self.spot_nodes[-1:]} | notice
            case "pod-kill":
                details = pods
            case "crash":
                details = pods | {"exit-code": pick([0, 1])}
            case "memory-hog":
                details = pods | {"memory": pick(["1Gi", "9Gi"])} | flap
            case "image-pull":
                details = {"image": pick(["*", "*:v1", "a*"])}
            case _:
                many = {"selector": pick([f"{ZONE}!=a", HOSTNAME])} | some
                one = {"nodes": [pick(self.nodes)]}
                details = pick([one, one, many, many | {"together": ZONE}]) | flap
        return {"kind": kind} | details
