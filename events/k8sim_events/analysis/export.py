"""Tables as files."""

from pathlib import Path

import polars as pl

from k8sim_events.analysis.source import seconds
from k8sim_events.errors import InputError
from k8sim_events.paths import writing


def check_destination(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"{path}: cannot tell the format; end the name in .parquet or .csv")


def write(table: pl.DataFrame, path: Path) -> None:
    """Parquet keeps every type. CSV is made `for_spreadsheets`."""
    check_destination(path)
    with writing(path), path.open("wb") as file:
        if path.suffix.lower() == ".csv":
            for_spreadsheets(table).write_csv(file)
        else:
            table.write_parquet(file)


def for_spreadsheets(table: pl.DataFrame) -> pl.DataFrame:
    """Durations become numbers in `<name>_seconds`, and lists and labels become text."""
    return table.select(_flat(pl.col(name), kind) for name, kind in table.schema.items())


def _flat(column: pl.Expr, kind: pl.DataType) -> pl.Expr:
    if kind == pl.Duration:
        return seconds(column).name.suffix("_seconds")
    if kind == pl.Map:
        pair = pl.element().struct
        text = pl.concat_str(pair.field("key"), pair.field("value"), separator="=")
        column = column.map.entries().list.eval(text).list.join(",")
    elif kind == pl.List:
        column = column.list.join(",")
    elif kind != pl.String:
        return column
    # A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
    return column.str.replace(r"^(\s*[=+\-@]|[\t\r])", "'$1")
