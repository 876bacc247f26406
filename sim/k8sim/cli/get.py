"""`k8sim get`."""

from collections.abc import Sequence
from typing import Annotated

from cyclopts import Parameter

from k8sim.cli.reading import (
    DEFAULT_SCOPE,
    KindOrName,
    NoHeadersOption,
    Scope,
    SelectorOption,
    show,
)
from k8sim_events.errors import InputError


def get(
    *what: KindOrName,
    output: Annotated[str | None, Parameter(alias="-o")] = None,
    selector: SelectorOption = "",
    field_selector: Annotated[str, Parameter(show_default=False)] = "",
    label_columns: Annotated[Sequence[str], Parameter(alias="-L", show_default=False)] = (),
    show_labels: bool = False,
    sort_by: Annotated[str, Parameter(show_default=False)] = "",
    no_headers: NoHeadersOption = False,
    scope: Scope = DEFAULT_SCOPE,
) -> None:
    """Show objects as kubectl would at some time.

    Parameters
    ----------
    what
        Kinds and names: pods, deploy,rs, all, pods web-0 web-1, or node/n1.
    output
        One of wide, name, json, yaml, jsonpath=TEMPLATE and custom-columns=HEADING:PATH,...
    field_selector
        A field selector: spec.nodeName=n1,status.phase!=Running.
    label_columns
        Labels to show as columns.
    show_labels
        Show all labels as the last column.
    sort_by
        A JSONPath: .metadata.creationTimestamp.
    """
    if what[:1] in (("events",), ("event",), ("ev",)):
        raise InputError("Events have a command of their own: k8sim events")
    listing = scope.cluster().get(
        *what,
        namespace=scope.within,
        selector=selector,
        field_selector=field_selector,
        sort_by=sort_by,
    )
    if output in (None, "wide"):
        text: str = listing.table(
            wide=output == "wide",
            label_columns=[key for keys in label_columns for key in keys.split(",")],
            show_labels=show_labels,
            headers=not no_headers,
        )
    else:
        text = listing.formatted(output, headers=not no_headers)
        if output.startswith("jsonpath"):  # the template says where lines end
            print(text, end="")
            return
    show(text, scope.within if listing.namespaced else None)
