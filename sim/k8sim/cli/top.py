"""`k8sim top`."""

from typing import Literal

from k8sim.cli.reading import DEFAULT_SCOPE, NoHeadersOption, Scope, SelectorOption, show


def top(
    *what: str,
    selector: SelectorOption = "",
    sort_by: Literal["cpu", "memory"] | None = None,
    no_headers: NoHeadersOption = False,
    scope: Scope = DEFAULT_SCOPE,
) -> None:
    """Show the CPU and memory that pods or nodes use.

    Parameters
    ----------
    what
        Either pods or nodes, and any names.
    sort_by
        Put those that use most first.
    """
    text = scope.cluster().top(
        *what, namespace=scope.within, selector=selector, sort_by=sort_by, headers=not no_headers
    )
    show(text, scope.within)
