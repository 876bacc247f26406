"""`k8sim events`."""

from typing import Annotated, Literal

from cyclopts import Parameter

from k8sim.cli.options import DEFAULT_STORE, AtOption, RunOption, StoreOption
from k8sim.cli.reading import (
    AllNamespacesOption,
    NamespaceOption,
    NoHeadersOption,
    open_cluster,
    show,
)


def events(
    *,
    about: Annotated[str, Parameter(name="--for", show_default=False)] = "",
    namespace: NamespaceOption = "default",
    all_namespaces: AllNamespacesOption = False,
    types: str = "Normal,Warning",
    since: str | None = None,
    output: Annotated[Literal["json", "yaml"] | None, Parameter(alias="-o")] = None,
    no_headers: NoHeadersOption = False,
    at: AtOption = None,
    store: StoreOption = DEFAULT_STORE,
    run: RunOption = None,
) -> None:
    """List events as Kubernetes words them.

    Parameters
    ----------
    about
        Only those of one object, such as pod/web-0, even if it is gone.
    types
        Only those of these types.
    since
        Only those of this last stretch of time. A real cluster keeps them for 1h.
    output
        Print Event objects in place of a table.
    """
    from k8sim_events.views.listing import dump

    within = None if all_namespaces else namespace
    cluster = open_cluster(store, run, at)
    found = cluster.events(about, namespace=within, types=types.split(","), since=since)
    text = dump(found.json(), output) if output else found.table(headers=not no_headers)
    show(text, None if about else within, "events")
