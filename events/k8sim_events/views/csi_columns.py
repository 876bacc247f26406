"""What `get` shows of the objects that storage drivers publish."""

from k8sim_events.objects.csi import CSIDriver, CSINode
from k8sim_events.views.text import Row


def csi_node_columns(node: CSINode) -> Row:
    return {"DRIVERS": len(node.spec.drivers)}


def csi_driver_columns(driver: CSIDriver) -> Row:
    spec = driver.spec
    audiences = [request.audience for request in spec.token_requests]
    return {
        "ATTACHREQUIRED": str(spec.attach_required).lower(),
        "PODINFOONMOUNT": str(spec.pod_info_on_mount).lower(),
        "STORAGECAPACITY": str(spec.storage_capacity).lower(),
        "TOKENREQUESTS": ",".join(audiences) if audiences else "<unset>",
        "REQUIRESREPUBLISH": str(spec.requires_republish).lower(),
        "MODES": ",".join(spec.volume_lifecycle_modes) or "Persistent",
    }
