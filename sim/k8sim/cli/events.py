"""`k8sim events`."""

from typing import Annotated, Literal

from cyclopts import Parameter

from k8sim.cli.reading import DEFAULT_SCOPE, NoHeadersOption, Scope, show


def events(
    *,
    about: Annotated[str, Parameter(name="--for", show_default=False)] = "",
    types: str = "Normal,Warning",
    since: str | None = None,
    output: Annotated[Literal["json", "yaml"] | None, Parameter(alias="-o")] = None,
    no_headers: NoHeadersOption = False,
    scope: Scope = DEFAULT_SCOPE,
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
    from k8sim_events.views.events import printed

    cluster, within = scope.cluster(), scope.within
    found = cluster.each_event(about, namespace=within, types=types.split(","), since=since)
    everywhere = within is None and not about
    pages = printed(cluster.state, found, output, with_namespace=everywhere, headers=not no_headers)
    show(next(pages, ""), None if about else within, "events")
    for page in pages:
        print(page)
