"""A small cluster that fails often."""

from tests.support import deployment

POOL = {"pool": "general", "count": 3, "size": {"cpu": 4, "memory": "16Gi"}, "price": 0.5}
SHAKY = {
    "until": "1d",
    "cluster": [POOL | {"zones": ["a", "b", "c"]}, deployment("web", 1)],
    "faults": [{"fail": {"selector": "pool=general"}, "mtbf": "1d", "mttr": "1h"}],
}
REPLICAS = "deployment/web:spec.replicas"
