"""What the commands that read a store as kubectl would have in common."""

import sys
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from k8sim.cli.options import open_log

if TYPE_CHECKING:
    from k8sim_events.views import Cluster

NamespaceOption = Annotated[str, Parameter(alias="-n", help="The namespace to look in.")]
AllNamespacesOption = Annotated[bool, Parameter(alias="-A", help="Look in every namespace.")]
SelectorOption = Annotated[
    str, Parameter(alias="-l", show_default=False, help="A label selector: app=web,tier in (a,b).")
]
NoHeadersOption = Annotated[bool, Parameter(help="Leave out the line of headings.")]


def open_cluster(store: str, run: int | None, at: str | None) -> "Cluster":
    from k8sim_events.views import Cluster

    return Cluster.at(open_log(store, run), at)


def show(text: str, namespace: str | None, what: str = "resources") -> None:
    """Print `text`, or say on stderr that there is nothing to print."""
    if text:
        print(text)
    elif namespace is None:
        print(f"No {what} found", file=sys.stderr)
    else:
        print(f"No {what} found in {namespace} namespace. -A looks in all.", file=sys.stderr)
