"""GPU nodes, GPU pods and gangs, as manifests."""

from k8sim.gang.groups import GROUP, MIN_AVAILABLE, NAME
from k8sim_events.objects.gpus import DEVICES, GPU_MILLI, GPU_MODEL
from tests.support import node, obj, pod


def gpu_node(name, gpus, cpu=64, model="T4"):
    return node(name, cpu, labels={GPU_MODEL: model}, room={GPU_MILLI: str(1000 * gpus)})


def gpu_pod(name, share, cpu="1", on=None, devices=None, resource=GPU_MILLI, **spec):
    made = pod(name, cpu=cpu, **spec, **({"nodeName": on} if on else {}))
    made["spec"]["containers"][0]["resources"]["limits"] = {resource: share}
    if devices is not None:
        made["metadata"]["annotations"][DEVICES] = str(devices)
    return made


def pod_group(name, **spec):
    return obj("PodGroup", name, "scheduling.x-k8s.io/v1alpha1", spec=spec)


def member(name, group, minimum=None, cpu="4", **spec):
    """With `minimum` it bears the older labels, which need no PodGroup."""
    made = pod(name, cpu=cpu, **spec)
    older = {NAME: group, MIN_AVAILABLE: str(minimum)}
    made["metadata"]["labels"] |= older if minimum else {GROUP: group}
    return made


def gang(group, size, minimum=None, **options):
    return [member(f"{group}{n}", group, minimum or size, **options) for n in range(size)]


def with_gangs(sorting=True, **args):
    ours = [{"name": "Coscheduling"}]
    sort = {"enabled": ours, "disabled": [{"name": "*"}]} if sorting else {"disabled": ours}
    plugins = {"multiPoint": {"enabled": ours}, "queueSort": sort}
    return {"profiles": [{"plugins": plugins, "pluginConfig": [{**ours[0], "args": args}]}]}
