"""`k8sim why`."""

from typing import Annotated, Literal

from cyclopts import Parameter

from k8sim.cli.options import DEFAULT_STORE, AtOption, RunOption, StoreOption, open_log


def why(
    target: str,
    name: str | None = None,
    /,
    *,
    namespace: Annotated[str | None, Parameter(alias="-n")] = None,
    output: Annotated[Literal["text", "json"], Parameter(alias="-o")] = "text",
    at: AtOption = None,
    store: StoreOption = DEFAULT_STORE,
    run: RunOption = None,
) -> None:
    """Show the chain of causes behind an object's state.

    Parameters
    ----------
    target
        KIND/NAME, such as pod/web-0, node/n1, deploy/web or step/2. It may be gone.
    name
        The name, if the target is only a kind.
    namespace
        Needed only if several namespaces have the name.
    output
        The answer's form. JSON holds every link of a long chain.
    """
    from k8sim_events import views
    from k8sim_events.views.listing import dump

    answer = views.why(open_log(store, run), f"{target}/{name}" if name else target, namespace, at)
    print(dump(answer.json(), "json") if output == "json" else answer)
