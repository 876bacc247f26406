"""Every table agrees with a plain count of the state, taken second by second."""

from collections import Counter, defaultdict
from datetime import timedelta
from itertools import groupby, pairwise
from random import Random

import pytest
from pytest import approx

from k8sim_events.facts import containers, nodes, objects, pods, policy, workloads
from k8sim_events.objects.grouping import Service
from k8sim_events.objects.meta import make_ref
from k8sim_events.objects.node import ZONE
from k8sim_events.objects.policy import PodDisruptionBudget
from k8sim_events.objects.quantity import amounts
from tests import support
from tests.analysis.script import Script, service, shape

SECONDS = 40
APPS = ("web", "db")
AGENT = "DaemonSet/default/agent"
DOWN_TOO = {1: 3, 2: 2}
"""For each number of the agent's nodes that are up, how many there are with those that are down."""
ZONE_OF = {"w": "a", "x": "a", "y": "b", "z": "c"}
ROUTING = [
    *({"internal_traffic_policy": each} for each in ("Local", "Cluster")),
    *({"publish_not_ready_addresses": each} for each in (True, True, False)),
]
SHAPES = (shape("1", "1Gi"), shape("500m", "4Gi", priority=5))


class Turmoil(Script):
    """Anything that the fold allows, many times in a second, with few names to go round."""

    def __init__(self, seed):
        super().__init__()
        self.random = Random(seed)
        for _ in range(6):
            self.toggle_node()
        for app in APPS:
            self.create(support.deployment(app, 2))
        self.create(support.workload("DaemonSet", "agent"))
        self.create(service("near", {"app": "web"}, trafficDistribution="PreferSameZone"))
        self.create(service("any", {"app": "db"}))
        self.create(service("own", {"app": "web"}, trafficDistribution="PreferSameNode"))
        self.create(service("local", {"app": "db"}, internalTrafficPolicy="Local"))
        self.create(support.budget("web"))
        acts = [self.move_pod] * 14 + [self.toggle_node, self.shake_node, self.configure]
        for second in range(SECONDS):
            self.at(second).step(f"second {second}")
            for _ in range(self.random.randrange(16)):
                self.random.choice(acts)()

    def toggle_node(self):
        name, pick = self.random.choice("wxyz"), self.random.choice
        if name not in self.state.nodes:
            node = support.node(name, pick([2, 4]), zone=ZONE_OF[name])
            node["metadata"]["annotations"] = {"sim/price": pick(["3600", "7200"])}
            self.create(node)
        elif self.random.random() < 0.3:
            self.emit(f"Node/{name}", nodes.NodeDeleted())

    def shake_node(self):
        name, fault = self.random.choice("wxyz"), self.random.choice(["power", "network"])
        if machine := self.state.machines.get(name):
            (self.recover if machine.faults else self.fail)(name, *(machine.faults[:1] or [fault]))

    def configure(self):
        pick = self.random.choice
        app, up = pick(APPS), pick(list(DOWN_TOO))
        subject, event = pick(
            [
                (f"Deployment/default/{app}", workloads.WorkloadScaled(pick([0, 1, 2, 3]), 0)),
                (AGENT, workloads.WorkloadScaled(up, 0, stranded=DOWN_TOO[up] - up)),
                (f"Deployment/default/{app}", workloads.RolloutStarted(self.seq)),
                (f"Deployment/default/{app}", workloads.RolloutCompleted(self.seq)),
                ("Service/default/any", objects.Reconfigured({"selector": {"app": app}})),
                (f"Service/default/{pick(['own', 'local'])}", objects.Reconfigured(pick(ROUTING))),
                ("PodDisruptionBudget/default/web", policy.BudgetAssessed(0, pick([1, 2]), 0, 0)),
            ]
        )
        self.emit(subject, event)

    def move_pod(self):
        pick = self.random.choice
        name = pick("abcdefg")
        pod = self.state.pods.get(f"Pod/default/{name}")
        if pod is None:
            owner = pick([None, *(f"Deployment/default/{app}" for app in APPS * 2)])
            self.pod(name, owner, spec=pick(SHAPES), labels=None if owner else {"app": pick(APPS)})
        elif pod.finished or (pod.terminating and pick([True, False])):
            self.emit(pod.ref, pods.PodRemoved())
        elif not pod.node:
            tries = [pods.PodBound(node=node) for node in self.state.nodes] * pod.active
            refusal = pods.PodUnschedulable(pick(["full", "tainted"]))
            self.emit(pod.ref, pick([*tries, refusal, pods.PodDeleted("kubectl")]))
        elif pod.started_at is None:
            self.start(pod.ref)
        else:
            choices = [
                *(pods.PodReady() for _ in range(5)),
                pods.PodLost(),
                pods.PodUnready(),
                pods.PodEvicted(),
                pods.PodFinished(exit_code=pick([0, 1])),
                containers.UsageChanged({"cpu": pick([10, 3000])}),
                objects.Relabelled({"app": pick(APPS)}, pod.labels),
            ]
            self.emit(pod.ref, pick(choices))


@pytest.fixture(scope="module", params=range(8))
def case(request):
    """A run, and its state in each second."""
    run = Turmoil(request.param).run(SECONDS)
    return run, [run.at(f"{second}s").state for second in range(SECONDS)]


def seconds(length):
    return length / timedelta(seconds=1)


def mean(values):
    values = [value for value in values if value is not None]
    return approx(sum(values) / len(values)) if values else None


def ref(row):
    return make_ref(row["kind"], row["namespace"], row["name"])


def by_second(table, key, *columns):
    """A step function as `{(key, second): values}`, without its zeros."""
    return {
        (key(row), int(seconds(row["time"])) + offset): tuple(row[name] for name in columns)
        for row in table.iter_rows(named=True)
        for offset in range(int(seconds(row["length"])))
        if any(row[name] for name in columns)
    }


def members(state, workload):
    if workload.startswith("Service/"):
        selector = state.objects[workload].spec.selector.items()
        return [pod for pod in state.pods.values() if selector <= pod.labels.items()]
    return [pod for pod in state.pods.values() if pod.workload == workload]


def tally(states):
    """Desired, ready and serving, second by second, for each workload."""
    counts = defaultdict(list)
    for state in states:
        for name in [
            ref for ref in state.objects if ref.startswith(("Deployment/", "Service/", AGENT))
        ]:
            mine = members(state, name)
            if name.startswith("Service/"):
                behind = f"Deployment/default/{state.objects[name].spec.selector['app']}"
                loose = sum(pod.active and pod.workload != behind for pod in mine)
                if loose:
                    counts["expects", name, behind] = [1]
                wanted = state.objects[behind].spec.replicas + loose
                desired = max(wanted, ("expects", name, behind) in counts)
            elif name == AGENT:
                desired = DOWN_TOO.get(state.objects[name].status.desired_number_scheduled, 0)
            else:
                desired = state.objects[name].spec.replicas
            ready = sum(pod.ready and pod.active for pod in mine)
            counts[name].append((desired, ready, sum(pod.serving for pod in mine)))
    return {name: rows for name, rows in counts.items() if isinstance(name, str)}


def test_replicas(case):
    run, states = case
    assert by_second(run.replicas(), ref, "desired", "ready", "serving") == {
        (name, second): row
        for name, rows in tally(states).items()
        for second, row in enumerate(rows)
        if any(row)
    }


@pytest.mark.parametrize("minimum", [1, 2])
def test_availability_and_outages(case, minimum):
    run, states = case
    table = {ref(row): row for row in run.availability(minimum).iter_rows(named=True)}
    outages = run.outages(minimum).to_dicts()
    for name, rows in tally(states).items():
        wanted, got = [row for row in rows if row[0]], table[name]
        assert got["availability"] == mean(serving >= minimum for _, _, serving in wanted)
        assert got["capacity"] == mean(min(1, serving / want) for want, _, serving in wanted)
        assert got["fewest_serving"] == min((serving for _, _, serving in wanted), default=None)
        if not name.endswith(("/near", "/own", "/local")):
            assert got["success"] == mean(ready and serving / ready for _, ready, serving in wanted)
        down = [second for second, row in enumerate(rows) if row[0] and row[2] < minimum]
        stretches = [list(each) for _, each in groupby(enumerate(down), lambda p: p[1] - p[0])]
        assert [
            (seconds(outage["start"]), seconds(outage["length"]))
            for outage in outages
            if ref(outage) == name
        ] == [(stretch[0][1], len(stretch)) for stretch in stretches]
    for outage in outages:
        stages = [outage[name] for name in ("detection", "eviction_wait", "scheduling", "startup")]
        assert min(stages) >= timedelta(0)
        assert sum(stages, timedelta(0)) == outage["length"]
        assert run.log.event(outage["root_seq"]).time == seconds(outage["start"]) * 1e6


def test_time_below_a_budget(case):
    run, states = case
    below = 0
    for state, (desired, _, _) in zip(states, tally(states)["Service/default/near"], strict=True):
        (budget,) = state.all(PodDisruptionBudget)
        guarded = state.select_pods(budget.spec.selector)
        below += bool(desired) and sum(p.serving for p in guarded) < budget.status.desired_healthy
    table = run.availability().filter(name="near")
    assert seconds(table["below_budget"].item()) == below


def targets(spec, endpoints, node):
    """The pods to which kube-proxy on this node sends."""
    here = [pod for pod in endpoints if pod.node == node]
    near = [pod for pod in endpoints if ZONE_OF[pod.node] == ZONE_OF[node]]
    if spec.internal_traffic_policy == "Local":
        return here
    if spec.traffic_distribution == "PreferSameNode" and here:
        return here
    return near if spec.traffic_distribution and near else endpoints


def test_traffic(case):
    run, states = case
    assert len(run.traffic()) == 4
    for row in run.traffic().iter_rows(named=True):
        name, success, crossing = f"Service/default/{row['name']}", [], []
        for state, (desired, _, _) in zip(states, tally(states)[name], strict=True):
            spec = state.get(Service, "default", row["name"]).spec
            endpoints = [
                pod
                for pod in members(state, name)
                if (
                    pod.started_at is not None and not pod.finished
                    if spec.publish_not_ready_addresses
                    else pod.ready and pod.active
                )
            ]
            up = [node for node, box in state.machines.items() if not box.faults]
            sizes = Counter(ZONE_OF[node] for node in up)
            flows = [
                (1 / len(sizes) / sizes[ZONE_OF[node]] / len(used), node, pod)
                for node in up
                for used in [targets(spec, endpoints, node)]
                for pod in used
            ]
            if desired and not up:
                success.append(sum(pod.serving for pod in endpoints) / max(1, len(endpoints)))
            elif desired:
                success.append(sum(share for share, _, pod in flows if pod.serving))
                if flows:
                    crossing.append(sum(s for s, n, p in flows if ZONE_OF[n] != ZONE_OF[p.node]))
        assert (row["success"], row["cross_zone"]) == (mean(success), mean(crossing))
        assert run.availability().filter(name=row["name"])["success"].item() == mean(success)


def test_resources_and_utilisation(case):
    run, states = case
    counted = defaultdict(Counter)
    for second, state in enumerate(states):
        for name, node in state.nodes.items():
            held = [pod for pod in state.pods_on(name).values() if not pod.finished]
            size = amounts(node.status.allocatable)
            asked = {r: sum(pod.shape.requests[r] for pod in held) for r in ("cpu", "memory")}
            free = {r: max(0, size[r] - asked[r]) for r in asked}
            running = [pod for pod in held if pod.started_at is not None]
            counted[node.labels[ZONE], second].update(
                allocatable=size["cpu"],
                requested=asked["cpu"],
                used=sum(p.current_usage["cpu"] for p in running) * state.machines[name].powered,
                stranded=free["cpu"] - round(size["cpu"] * min(free[r] / size[r] for r in free)),
            )
    figures = ("allocatable", "requested", "used", "stranded")
    columns = [f"{name}_millis" for name in figures]
    assert by_second(run.resources("zone"), lambda row: row["zone"], *columns) == {
        key: tuple(totals[name] for name in figures) for key, totals in counted.items()
    }
    total = sum(counted.values(), Counter())
    shares = run.utilisation("cluster").filter(resource="cpu").select(figures[1:]).row(0)
    assert shares == approx([total[name] / total["allocatable"] for name in figures[1:]])


def test_queue_waits_and_pending(case):
    run, states = case
    queues = [[p for p in state.pods.values() if p.active and not p.node] for state in states]
    assert by_second(run.queue(), lambda row: None, "waiting", "unschedulable") == {
        (None, second): (len(queue), sum(bool(pod.unschedulable) for pod in queue))
        for second, queue in enumerate(queues)
        if queue
    }
    waited = Counter(pod.born for queue in queues for pod in queue)
    (waits,) = run.waits("cluster").to_dicts()
    assert seconds(waits["longest"]) == max(waited.values())
    assert seconds(waits["mean"]) == approx(waited.total() / waits["pods"])
    assert waits["still_waiting"] == len(queues[-1])
    assert {(row["workload"], row["reason"]): row["pods"] for row in run.pending().to_dicts()} == (
        Counter((pod.workload or None, pod.unschedulable or None) for pod in queues[-1])
    )


@pytest.mark.parametrize("by", ["zone", "node"])
def test_skew(case, by):
    run, states = case
    expected = {}
    for second, state in enumerate(states):
        domain = {n: node.labels[ZONE] if by == "zone" else n for n, node in state.nodes.items()}
        for name in (f"Deployment/default/{app}" for app in APPS):
            placed = Counter(domain.get(pod.node) for pod in members(state, name) if pod.active)
            if any(counts := [placed[each] for each in domain.values()]):
                expected[name, second] = (max(counts), min(counts))
    assert by_second(run.skew(by), ref, "most", "fewest") == expected


def test_nodes_and_cost(case):
    run, states = case
    down, paid = Counter(), Counter()
    for state in states:
        for name, node in state.nodes.items():
            down[state.born[node.ref]] += bool(state.machines[name].faults)
            paid[name] += float(node.annotations["sim/price"]) / 3600
    table = run.nodes().select("born", "downtime")
    assert Counter({born: seconds(time) for born, time in table.iter_rows()}) == down
    costs = {name: cost for name, cost in run.cost().select("node", "cost").iter_rows() if cost}
    assert costs == approx(paid)


def test_pods_and_evictions(case):
    run, states = case
    table = {row["born"]: row for row in run.pods().iter_rows(named=True)}
    assert {born for born, row in table.items() if row["removed"] is None} == {
        pod.born for pod in states[-1].pods.values()
    }
    for pod in states[-1].pods.values():
        row = table[pod.born]
        assert (row["name"], row["node"], row["phase"]) == (pod.name, pod.node or None, pod.phase)
        stages = ("created", "bound", "started", "terminating", "finished")
        assert [None if row[s] is None else seconds(row[s]) * 1e6 for s in stages] == [
            pod.created_at,
            pod.bound_at,
            pod.started_at,
            pod.terminating_since,
            pod.finished_at,
        ]
    assert sorted(run.evictions().select("name", "time").iter_rows()) == sorted(
        (row["name"], row["terminating"])
        for row in table.values()
        if row["end_reason"] == "Evicted"
    )


def test_rollouts(case):
    run, states = case
    counts = tally(states)
    for row in run.rollouts().iter_rows(named=True):
        start, length = int(seconds(row["start"])), int(seconds(row["length"]))
        during = counts[ref(row)][start : start + length]
        assert row["fewest_serving"] == min((serving for _, _, serving in during), default=None)


@pytest.mark.parametrize("seed", range(3))
def test_a_simulated_run_counted_at_each_of_its_instants(seed):
    run = support.play(
        [
            *(support.node(f"n{n}", cpu=2, zone="ab"[n % 2]) for n in range(4)),
            support.deployment("web", 3, startup="7s"),
            support.deployment("db", 1, cpu="1", startup="20s"),
            service("web", {"app": "web"}),
        ],
        ("5m", "rollout restart deployment/web"),
        ("12m", "drain n1"),
        ("20m", "scale deployment/web --replicas=0"),
        ("22m", "scale deployment/web --replicas=2"),
        faults=[{"fail": {"selector": ""}, "mtbf": "15m", "mttr": "6m"}],
        until="40m",
        seed=seed,
    )
    instants = sorted({event.time for event in run.log.events()} | {run.info.end_us})
    lengths = [after - time for time, after in pairwise(instants)]
    counts = tally([run.log.state_at(time) for time in instants[:-1]])
    for row in run.availability(2).iter_rows(named=True):
        wanted = [(n, *c) for n, c in zip(lengths, counts[ref(row)], strict=True) if c[0]]
        measured = sum(length for length, *_ in wanted)
        assert row["measured"] == timedelta(microseconds=measured)
        assert row["availability"] == approx(sum(n * (s >= 2) for n, _, _, s in wanted) / measured)
        assert row["success"] == approx(sum(n * s / r for n, _, r, s in wanted if r) / measured)
