"""The log itself, as one flat table."""

from collections.abc import Collection

import polars as pl

from k8sim_events.analysis.source import Source, duration, ref_parts
from k8sim_events.errors import InputError
from k8sim_events.facts import EVENT_TYPES, type_names
from k8sim_events.wording import did_you_mean


def events(source: Source, types: Collection[str] = ()) -> pl.DataFrame:
    for name in types:
        if name not in EVENT_TYPES:
            hint = did_you_mean(name, EVENT_TYPES) or f"; there are {', '.join(EVENT_TYPES)}"
            raise InputError(f"{name!r} is not a type of event{hint}")
    names = type_names(*(EVENT_TYPES[name] for name in types)) if types else None
    frame = source.log.frame(types=names)
    frame = frame.head(frame["time_us"].search_sorted(source.end_us, side="right"))
    return frame.select(
        "seq",
        duration("time_us").alias("time"),
        "type",
        *ref_parts(frame["subject"]),
        "node",
        "cause",
        "born",
        "data",
    )
