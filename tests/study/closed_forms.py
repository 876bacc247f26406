"""Cases whose answers are known from theory."""

import math

from tests.support import workload


def pinned(nodes, mtbf_days, mttr_days, days):
    """A DaemonSet's pods stay on their nodes, and serve a second after those come back."""
    return {
        "until": f"{days}d",
        "cluster": [
            {"count": nodes, "size": {"cpu": 1, "memory": "1Gi"}},
            workload("DaemonSet", "db"),
        ],
        "faults": [
            {"fail": {"selector": "pool=node"}, "mtbf": f"{mtbf_days}d", "mttr": f"{mttr_days}d"}
        ],
    }


def k_of_n(k, n, mtbf, mttr):
    """The share of time that k of n nodes are up, in the long run."""
    up = mtbf / (mtbf + mttr)
    return sum(math.comb(n, j) * up**j * (1 - up) ** (n - j) for j in range(k, n + 1))


def erlang_wait(servers, gap, service):
    """The mean wait in an M/M/c queue, from the mean time between arrivals and of service."""
    load = service / gap
    full = load**servers / math.factorial(servers) / (1 - load / servers)
    waits = full / (full + sum(load**j / math.factorial(j) for j in range(servers)))
    return waits * service / (servers - load)
