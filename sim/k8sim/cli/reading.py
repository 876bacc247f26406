"""What the commands that read a store as kubectl would have in common."""

import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from k8sim.cli.completion import kinds
from k8sim.cli.options import DEFAULT_STORE, AtOption, RunOption, StoreOption, open_log

if TYPE_CHECKING:
    from k8sim_events.views import Cluster

SelectorOption = Annotated[
    str, Parameter(alias="-l", show_default=False, help="A label selector: app=web,tier in (a,b).")
]
KindOrName = Annotated[str, Parameter(completer=kinds)]
NoHeadersOption = Annotated[bool, Parameter(help="Leave out the line of headings.")]


@Parameter(name="*")
@dataclass(frozen=True)
class Scope:
    """The options that say where and when to look."""

    namespace: Annotated[str, Parameter(alias="-n", help="The namespace to look in.")] = "default"
    all_namespaces: Annotated[bool, Parameter(alias="-A", help="Look in every namespace.")] = False
    at: AtOption = None
    store: StoreOption = DEFAULT_STORE
    run: RunOption = None

    @property
    def within(self) -> str | None:
        return None if self.all_namespaces else self.namespace

    def cluster(self) -> "Cluster":
        from k8sim_events.views import Cluster

        return Cluster.at(open_log(self.store, self.run), self.at)


DEFAULT_SCOPE = Scope()


def show(text: str, namespace: str | None, what: str = "resources") -> None:
    """Print `text`, or say on stderr that there is nothing to print."""
    if text:
        print(text)
    elif namespace is None:
        print(f"No {what} found", file=sys.stderr)
    else:
        print(f"No {what} found in {namespace} namespace. -A looks in all.", file=sys.stderr)
