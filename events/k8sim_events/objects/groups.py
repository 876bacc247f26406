"""Names that carry their kind's API group, as messages and quotas spell them."""

from k8sim_events.objects.kinds import KINDS


def in_group(kind: str, word: str) -> str:
    group = KINDS[kind].versions[0].rpartition("/")[0]
    return f"{word}.{group}" if group else word


def resource_of(kind: str) -> str:
    """`pods`, or `deployments.apps`."""
    return in_group(kind, KINDS[kind].plural)
