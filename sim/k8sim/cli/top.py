"""`k8sim top`."""

from typing import Literal

from k8sim.cli.options import DEFAULT_STORE, AtOption, RunOption, StoreOption
from k8sim.cli.reading import (
    AllNamespacesOption,
    NamespaceOption,
    NoHeadersOption,
    SelectorOption,
    open_cluster,
    show,
)


def top(
    *what: str,
    namespace: NamespaceOption = "default",
    all_namespaces: AllNamespacesOption = False,
    selector: SelectorOption = "",
    sort_by: Literal["cpu", "memory"] | None = None,
    no_headers: NoHeadersOption = False,
    at: AtOption = None,
    store: StoreOption = DEFAULT_STORE,
    run: RunOption = None,
) -> None:
    """Show the CPU and memory that pods or nodes use.

    Parameters
    ----------
    what
        Either pods or nodes, and any names.
    sort_by
        Put those that use most first.
    """
    within = None if all_namespaces else namespace
    text = open_cluster(store, run, at).top(
        *what, namespace=within, selector=selector, sort_by=sort_by, headers=not no_headers
    )
    show(text, within)
