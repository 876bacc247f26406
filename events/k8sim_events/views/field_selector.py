"""`--field-selector`, with the fields that the API server lets each kind be selected by."""

import re
from collections.abc import Callable
from typing import Any

from k8sim_events.errors import InputError
from k8sim_events.state import Record, State
from k8sim_events.views.manifests import as_json

_CLAUSE = re.compile(r"([^=!]+)(==|=|!=)([^=]*)")
_Reader = Callable[[State, Any], object]
_COMMON: dict[str, _Reader] = {
    "metadata.name": lambda _, record: record.name,
    "metadata.namespace": lambda _, record: record.namespace,
}
_FIELDS: dict[str, dict[str, _Reader]] = {
    "Pod": {
        "spec.nodeName": lambda _, pod: pod.node,
        "spec.restartPolicy": lambda _, pod: pod.spec.restart_policy or "Always",
        "spec.schedulerName": lambda _, pod: pod.spec.scheduler_name or "default-scheduler",
        "spec.serviceAccountName": lambda _, pod: pod.spec.service_account_name or "default",
        "spec.hostNetwork": lambda _, pod: str(pod.spec.host_network).lower(),
        "status.phase": lambda _, pod: pod.phase,
        "status.nominatedNodeName": lambda _, pod: pod.nominated_node,
    },
    "Node": {"spec.unschedulable": lambda _, node: str(node.spec.unschedulable).lower()},
    "Namespace": {"status.phase": lambda state, space: as_json(state, space)["status"]["phase"]},
    "Service": {
        "spec.clusterIP": lambda _, service: service.spec.cluster_ip,
        "spec.type": lambda _, service: service.spec.type or "ClusterIP",
    },
    "ReplicaSet": {"status.replicas": lambda state, rs: len(state.family(rs.uid).active)},
    "Job": {"status.successful": lambda _, job: job.status.succeeded},
}


class FieldSelector:
    """A selector such as `spec.nodeName=n1,status.phase!=Running`, for one kind.

    One that cannot be read, or names a field that the kind lacks, is an `InputError`.
    """

    def __init__(self, kind: str, text: str) -> None:
        fields = _COMMON | _FIELDS.get(kind, {})
        self._rules: list[tuple[_Reader, bool, str]] = []
        for clause in filter(None, text.split(",")):
            found = _CLAUSE.fullmatch(clause)
            if not found:
                raise InputError(
                    f"{text!r} is not a field selector; write it as "
                    "spec.nodeName=n1,status.phase!=Running"
                )
            field, sign, value = found.groups()
            if field not in fields:
                raise InputError(
                    f"field label not supported: {field}; a {kind} has {', '.join(fields)}"
                )
            self._rules.append((fields[field], sign != "!=", value))

    def matches(self, state: State, record: Record) -> bool:
        return all(
            (str(read(state, record)) == value) == equal for read, equal, value in self._rules
        )
