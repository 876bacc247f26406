"""`k8sim replay`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from k8sim.cli.completion import trace_formats
from k8sim.cli.options import DEFAULT_STORE, SeedOption, StoreOption
from k8sim.cli.printing import print_json
from k8sim_events.errors import InputError


def replay(
    format: Annotated[str, Parameter(completer=trace_formats)],
    /,
    *files: Path,
    store: StoreOption = DEFAULT_STORE,
    seed: SeedOption = 0,
    output: Annotated[Literal["text", "json"], Parameter(alias="-o")] = "text",
    until: str | None = None,
    since: Annotated[str | None, Parameter(name="--from")] = None,
    to: str | None = None,
    sample: float | None = None,
    sample_nodes: float | None = None,
    rate: float | None = None,
    scale: float | None = None,
    loop: bool = False,
    apart: Annotated[bool, Parameter(negative="--no-apart")] = True,
    columns: tuple[str, ...] = (),
    size: tuple[str, ...] = (),
    cluster: tuple[Path, ...] = (),
    selector: str | None = None,
    scheduler_config: Path | None = None,
    packing: str | None = None,
) -> None:
    """Replay a trace, and print a summary.

    Parameters
    ----------
    format
        openb, google-2011, csv, simkube, watch, synthetic, google-machines, infinitehbd or bamboo.
    files
        The node file first, then the pod file.
    output
        The summary's form.
    until
        The end of the run; by default, that of the trace.
    since
        The time in the trace to start from.
    to
        The time in the trace after which nothing more arrives.
    sample
        The share of tasks to keep, up to 1.
    sample_nodes
        The share of nodes to keep.
    rate
        How many times as fast things arrive.
    scale
        Multiplies tasks' CPU and memory; by default 1, and 0.7 for google-2011.
    loop
        Repeat the trace up to --until.
    apart
        For google-2011, keep a job's tasks on different machines where they ask for it.
    columns
        For csv, your columns and their units: time=submitted,memory=mem:Mi.
    size
        Of nodes that the trace gives no size: cpu=8,memory=32Gi.
    cluster
        Manifests or a dump to replay the trace on; may be repeated.
    selector
        The nodes that a fault trace is laid over.
    scheduler_config
        A KubeSchedulerConfiguration.
    packing
        For openb, ignore the times and run the GPU packing study with this policy.
    """
    given: dict[str, Any] = {
        "until": until,
        "since": since,
        "to": to,
        "sample": sample,
        "sample_nodes": sample_nodes,
        "rate": rate,
        "scale": scale,
        "loop": loop or None,
        "apart": None if apart else False,
        "columns": _pairs("--columns", columns),
        "size": _pairs("--size", size),
        "cluster": cluster or None,
        "selector": selector,
        "scheduler": scheduler_config,
    }
    options = {name: value for name, value in given.items() if value is not None}
    if packing is None:
        from k8sim import replaying
        from k8sim.cli.summary import print_summary

        print_summary(replaying.replay(format, *files, seed=seed, store=store, **options), output)
        return
    if format != "openb" or len(files) != 2 or options:
        raise InputError(
            "--packing follows the study's own protocol; write it as "
            "k8sim replay openb NODES PODS --packing POLICY [--seed N] [--store S] [-o json]"
        )
    from k8sim.packing import packing_study

    result = packing_study(files[0], files[1], packing, seed, store)
    if output == "json":
        print_json(result)
    else:
        print(result)


def _pairs(flag: str, texts: Sequence[str]) -> dict[str, str] | None:
    pairs = [item.partition("=") for text in texts for item in text.split(",")]
    if not all(key and value for key, _, value in pairs):
        raise InputError(f"{flag} takes KEY=VALUE, separated by commas")
    return {key.strip(): value.strip() for key, _, value in pairs} or None
