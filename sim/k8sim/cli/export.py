"""`k8sim export`."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from k8sim.cli.completion import tables
from k8sim.cli.options import DEFAULT_STORE, RunOption, StoreOption, open_log
from k8sim_events.errors import InputError


def export(
    table: Annotated[str, Parameter(completer=tables)],
    /,
    *,
    out: Path | None = None,
    store: StoreOption = DEFAULT_STORE,
    run: RunOption = None,
    by: str | None = None,
    minimum: int | None = None,
    resource: str | None = None,
    price: Annotated[dict[str, float] | None, Parameter(negative="")] = None,
) -> None:
    """Write one table of a stored run as Parquet or CSV.

    Parameters
    ----------
    table
        events, pods, nodes, availability, outages, replicas, traffic, jobs, rollouts, drains,
        evictions, queue, waits, pending, resources, utilisation, skew or cost.
    out
        A file that ends in .parquet or .csv. Without one, CSV goes to standard output.
    by
        For resources, utilisation, skew and cost: node, zone, pool, cluster or a node label.
        For waits: workload, namespace, priority or cluster.
    minimum
        For availability and outages: a workload is down while fewer pods than this serve.
    resource
        For resources: cpu, memory, pods or an extended resource.
    price
        For cost: the hourly price of a node, instance type or pool, as --price.spot=0.04.
    """
    from inspect import signature

    from k8sim_events.analysis import Run
    from k8sim_events.analysis.export import check_destination, for_spreadsheets, write
    from k8sim_events.analysis.run import check_table

    check_table(table)
    given = {"by": by, "minimum": minimum, "resource": resource, "prices": price}
    options = {name: value for name, value in given.items() if value is not None}
    for name in options:
        if name not in signature(getattr(Run, table)).parameters:
            raise InputError(f"--{name.removesuffix('s')} does not apply to {table}; leave it out")
    if out:
        check_destination(out)
    frame = Run(open_log(store, run)).table(table, **options)
    if out:
        write(frame, out)
        print(f"Wrote {len(frame):,} rows of {table} to {out}", file=sys.stderr)
    else:
        sys.stdout.write(for_spreadsheets(frame).write_csv())
