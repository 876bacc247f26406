"""`top`: what pods use, as a metrics server would report it.

A node's figure is the sum of its pods': the system's own share is not modelled.
"""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from k8sim_events.objects.node import Node
from k8sim_events.objects.quantity import Amounts, amounts
from k8sim_events.objects.requests import add_amounts
from k8sim_events.state import LivePod, Record, State
from k8sim_events.views.text import Row

Resource: TypeAlias = Literal["cpu", "memory"]


def top_rows(
    state: State, records: Sequence[Record], *, with_namespace: bool, sort_by: Resource | None
) -> list[Row]:
    """Pods that report nothing are left out; such nodes show `<unknown>`."""
    measured = [(record, _usage(state, record)) for record in records]
    if sort_by:
        measured.sort(key=lambda pair: -(pair[1] or {}).get(sort_by, 0))
    rows = []
    for record, usage in measured:
        if isinstance(record, Node):
            rows.append(_node_row(record, usage))
        elif usage is not None:
            place: Row = {"NAMESPACE": record.namespace} if with_namespace else {}
            cpu, memory = _cells(usage)
            rows.append(place | {"NAME": record.name, "CPU(cores)": cpu, "MEMORY(bytes)": memory})
    return rows


def _usage(state: State, record: Record) -> Amounts | None:
    machine = state.machines.get(record.node if isinstance(record, LivePod) else record.name)
    if not (machine and machine.reachable):
        return None
    if isinstance(record, LivePod):
        return record.current_usage if record.phase == "Running" else None
    total: Amounts = {}
    for pod in state.pods_on(record.name).values():
        add_amounts(total, _usage(state, pod) or {})
    return total


def _cells(usage: Amounts) -> tuple[str, str]:
    return f"{usage.get('cpu', 0)}m", f"{usage.get('memory', 0) // 2**20}Mi"


def _node_row(node: Node, usage: Amounts | None) -> Row:
    headings = ("CPU(cores)", "CPU(%)", "MEMORY(bytes)", "MEMORY(%)")
    cells = ["<unknown>"] * len(headings)
    if usage is not None:
        room = amounts(node.status.allocatable)
        cells[::2] = _cells(usage)
        cells[1::2] = [f"{percent(usage, room, name)}%" for name in ("cpu", "memory")]
    return {"NAME": node.name, **dict(zip(headings, cells, strict=True))}


def percent(part: Amounts, whole: Amounts, resource: str) -> int:
    return 100 * part.get(resource, 0) // whole[resource] if whole.get(resource) else 0
