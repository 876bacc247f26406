"""Validation of resource names and quantities."""

from functools import lru_cache

from k8sim.api.validation import names
from k8sim.api.validation.fields import Problems, bad, barred, each_bad, indexed, missing
from k8sim_events.objects.container import Resources
from k8sim_events.objects.pod import PodSpec
from k8sim_events.objects.quantity import Quantity, ResourceList, amount, amounts, millis
from k8sim_events.objects.quota import spell
from k8sim_events.objects.requests import containers_total

COMPUTE = ("cpu", "memory", "ephemeral-storage")
COUNTS = (
    "configmaps",
    "persistentvolumeclaims",
    "pods",
    "replicationcontrollers",
    "resourcequotas",
    "secrets",
    "services",
    "services.loadbalancers",
    "services.nodeports",
)
QUOTA_NAMES = (
    *COUNTS,
    *(prefix + name for prefix in ("", "requests.", "limits.") for name in COMPUTE),
    "requests.storage",
)
_HUGE_PAGES = "hugepages-"


def is_extended(name: str) -> bool:
    return "/" in name and "kubernetes.io/" not in name and not name.startswith("requests.")


def is_huge_pages(name: str) -> bool:
    return name.removeprefix("requests.").startswith(_HUGE_PAGES)


def check_quantity(path: str, name: str, quantity: Quantity) -> Problems:
    if millis(quantity) < 0:
        yield bad(path, quantity, "must be greater than or equal to 0")
    if millis(quantity) % 1000 and (name in COUNTS or is_extended(name)):
        yield bad(path, quantity, "must be an integer")


def check_quantities(path: str, resources: ResourceList) -> Problems:
    for name, quantity in resources.items():
        yield from check_quantity(f"{path}.{name}", name, quantity)


def resource_name_faults(name: str, standard: tuple[str, ...], purpose: str) -> list[str]:
    """A name without a prefix must be among the `standard` ones for its purpose."""
    broken = list(names.qualified_name(name))
    if "/" in name or name in standard or is_huge_pages(name):
        return broken
    if not broken and name not in (*QUOTA_NAMES, "storage"):
        broken.append("must be a standard resource type or fully qualified")
    return [*broken, f"must be a standard resource for {purpose}"]


@lru_cache(maxsize=1024)
def _container_name_faults(name: str) -> list[str]:
    return resource_name_faults(name, COMPUTE, "containers")


def check_resources(path: str, resources: Resources) -> Problems:
    requests, limits = resources.requests, resources.limits
    for side, listed in (("limits", limits), ("requests", requests)):
        for name, quantity in listed.items():
            if name not in COMPUTE or millis(quantity) < 0:
                at = f"{path}.{side}[{name}]"
                yield from each_bad(at, name, _container_name_faults(name))
                yield from check_quantity(at, name, quantity)
    for name, quantity in requests.items():
        exact = name not in COMPUTE and (is_extended(name) or is_huge_pages(name))
        if name not in limits:
            if exact:
                rule = "Limit must be set for non overcommitable resources"
                yield missing(f"{path}.limits", rule)
        elif (excess := millis(quantity) - millis(limits[name])) > 0 or (exact and excess):
            relation = "equal to" if exact else "less than or equal to"
            rule = f"must be {relation} {name} limit of {limits[name]}"
            yield bad(f"{path}.requests", quantity, rule)
    named = requests | limits
    if "cpu" not in named and "memory" not in named and any(map(is_huge_pages, named)):
        yield barred(path, "HugePages require cpu or memory")


def check_pod_level(path: str, spec: PodSpec, whole: Resources) -> Problems:
    """`spec.resources` must cover what the containers ask for."""
    for side, listed in (("limits", whole.limits), ("requests", whole.requests)):
        for name in listed:
            if name not in ("cpu", "memory") and not is_huge_pages(name):
                yield (
                    f'{path}.{side}[{name}]: Unsupported value: "{name}": '
                    'supported values: "cpu", "hugepages-", "memory"'
                )
    yield from check_resources(path, whole)
    asked = containers_total(spec, lambda container: amounts(container.resources.requests))
    for name, quantity in whole.requests.items():
        if amount(name, quantity) < asked.get(name, 0):
            total = spell(asked[name] * (1 if name == "cpu" else 1000))
            rule = f"must be greater than or equal to aggregate container requests of {total}"
            yield bad(f"{path}.requests[{name}]", quantity, rule)
    for at, container in indexed(f"{path}.containers", spec.containers):
        for name, quantity in container.resources.limits.items():
            if name in whole.limits and millis(quantity) > millis(whole.limits[name]):
                rule = f"must be less than or equal to pod limits of {whole.limits[name]}"
                yield bad(f"{at}[{name}].limits", quantity, rule)
