"""`k8sim describe`."""

from typing import Annotated

from cyclopts import Parameter

from k8sim.cli.reading import DEFAULT_SCOPE, KindOrName, Scope, SelectorOption, show


def describe(
    *what: KindOrName,
    selector: SelectorOption = "",
    show_events: Annotated[bool, Parameter(negative="--no-show-events")] = True,
    scope: Scope = DEFAULT_SCOPE,
) -> None:
    """Show objects in detail, with their events.

    Parameters
    ----------
    what
        Kinds and names, as for get. The beginning of a name is enough.
    show_events
        End each object with its Events.
    """
    cluster = scope.cluster()
    show(
        cluster.describe(*what, namespace=scope.within, selector=selector, events=show_events),
        scope.within,
    )
