"""Devices and claims, as plain manifests."""

from k8sim.scheduler.explain import explain
from tests.support import obj, pods

API, DRIVER = "resource.k8s.io/v1", "gpu.example.com"


def selectors(*expressions):
    return [{"cel": {"expression": each}} for each in expressions]


GPU = obj("DeviceClass", "gpu", API, spec={"selectors": selectors(f'device.driver == "{DRIVER}"')})


def gpus(node, count=1, name=None, annotations=None, **spec):
    name = name or node
    given = {
        "driver": DRIVER,
        "pool": {"name": name, "generation": 1, "resourceSliceCount": 1},
        "devices": [{"name": f"gpu-{index}"} for index in range(count)],
        **({"nodeName": node} if node else {}),
    }
    return obj("ResourceSlice", name, API, annotations=annotations, spec=given | spec)


def wanting(**ask):
    return {"requests": [{"name": "gpu", "exactly": {"deviceClassName": "gpu", **ask}}]}


def claim(name, devices=None, **ask):
    return obj("ResourceClaim", name, API, spec={"devices": devices or wanting(**ask)})


TEMPLATE = obj("ResourceClaimTemplate", "gpu", API, spec={"spec": {"devices": wanting()}})
OWN = {"resourceClaims": [{"name": "gpu", "resourceClaimTemplateName": "gpu"}]}


def using(name):
    return {"resourceClaims": [{"name": "gpu", "resourceClaimName": name}]}


def places(run, at=None):
    return sorted(each.node for each in pods(run, at))


def explained(*objects):
    return explain({"apiVersion": "v1", "kind": "List", "items": objects})
