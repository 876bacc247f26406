"""`k8sim describe`."""

from typing import Annotated

from cyclopts import Parameter

from k8sim.cli.options import DEFAULT_STORE, AtOption, RunOption, StoreOption
from k8sim.cli.reading import (
    AllNamespacesOption,
    NamespaceOption,
    SelectorOption,
    open_cluster,
    show,
)


def describe(
    *what: str,
    namespace: NamespaceOption = "default",
    all_namespaces: AllNamespacesOption = False,
    selector: SelectorOption = "",
    show_events: Annotated[bool, Parameter(negative="--no-show-events")] = True,
    at: AtOption = None,
    store: StoreOption = DEFAULT_STORE,
    run: RunOption = None,
) -> None:
    """Show objects in detail, with their events.

    Parameters
    ----------
    what
        Kinds and names, as for get. The beginning of a name is enough.
    show_events
        End each object with its Events.
    """
    within = None if all_namespaces else namespace
    cluster = open_cluster(store, run, at)
    show(cluster.describe(*what, namespace=within, selector=selector, events=show_events), within)
