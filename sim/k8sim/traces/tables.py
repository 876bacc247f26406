"""A file of rows, as people save them: CSV, JSON lines or Parquet, perhaps gzipped."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import polars as pl

from k8sim.manifests.files import check_packing, read_bytes, read_head
from k8sim.traces.model import File, Remarks
from k8sim_events.errors import InputError

LARGEST = 2.0**62
_HEAD_BYTES = 2**16
_LARGEST_WHOLE = 512 * 2**20
_SEPARATORS = ",;\t|"
_GROUPED = re.compile(r"\b[1-9][0-9]{0,2}\.[0-9]{3}\b")
_THOUSANDS = r"^[1-9][0-9]{0,2}(?:[,.'\s][0-9]{3})+(?:[.,][0-9]+)?$"
_HAS_THOUSANDS = "has thousands separators"
_POINT = re.compile(r"(?:\b0\.[0-9]+|[0-9]\.(?:[0-9]{1,2}|[0-9]{4,}))[;\r\n]")
"""A point that can only be a decimal one."""


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turns a failure to read into bad input. Lazy frames fail wherever they are collected."""
    try:
        yield
    except (pl.exceptions.PolarsError, OSError, csv.Error) as error:
        reason = getattr(error, "strerror", None) or str(error).partition("\n")[0][:200]
        raise InputError(f"{name}: cannot be read: {reason}") from None


def whole(file: File) -> bytes:
    """For forms that cannot be streamed."""
    return read_bytes(file.path, file.name, _LARGEST_WHOLE)


def heading(text: str) -> str:
    """`Cpu Milli`, `cpu-milli` and `cpuMilli` all name the column `cpu_milli`."""
    return re.sub(r"[\W_]+", "", text.casefold())


class Table:
    """`rows` has the columns asked for as trimmed text, with null for what is empty or absent."""

    def __init__(
        self,
        file: File,
        what: str,
        columns: Sequence[str],
        optional: Sequence[str] = (),
        *,
        header: bool = True,
        fix: str = "give the node file first, then the pod file",
    ) -> None:
        """`what` the file should be is for the message if it is not."""
        self.name = file.name
        self._refusal = f"{file.name}: this is not {what}"
        self._fix = fix
        self._decimal_comma = False
        with reading(file.name):
            frame = self._scan(file, columns, header)
            schema = frame.collect_schema()
        found = {heading(name): name for name in reversed(schema.names())}
        if missing := [name for name in columns if heading(name) not in found]:
            shown = ", ".join(name[:30] for name in schema.names()[:15])
            raise self.refusal(f"it has no column {', '.join(missing)}, but {shown!r}")
        wanted = dict.fromkeys((*columns, *optional))
        self.present = {name for name in wanted if heading(name) in found}

        def text(name: str) -> pl.Expr:
            if name not in self.present:
                return pl.lit(None, pl.String)
            column = pl.col(found[heading(name)])
            if schema[found[heading(name)]] == pl.Duration:
                column = column.dt.total_microseconds() / 1e6
            elif schema[found[heading(name)]] == pl.Struct:
                column = column.struct.json_encode()
            return column.cast(pl.String).str.strip_chars().replace("", None)

        rows = frame.with_columns(**{name: text(name) for name in wanted}).select(*wanted)
        self.rows = rows.filter(pl.any_horizontal(pl.all().is_not_null()))

    def refusal(self, why: str) -> InputError:
        return InputError(f"{self._refusal}: {why}; {self._fix}")

    def number(self, column: str) -> pl.Expr:
        """Null where the text is not a number from 0 up."""
        text = pl.col(column)
        if self._decimal_comma:
            text = text.str.replace(",", ".", literal=True)
        value = text.cast(pl.Float64, strict=False)
        return pl.when(value.is_between(0, LARGEST)).then(value)

    def usable(
        self,
        remarks: Remarks,
        values: Mapping[str, pl.Expr],
        required: Sequence[str],
        faults: Mapping[str, pl.Expr] | None = None,
    ) -> pl.LazyFrame:
        """The rows with `values` in place of the text. The rest are counted, each for one reason.

        A value that is null for some text means that the text cannot be read. `faults` are further
        reasons, in terms of the values.
        """
        checks = {f"{name} is empty": pl.col(name).is_null() for name in required}
        for name, value in values.items():
            unread = pl.when(value.is_null()).then(pl.col(name))
            checks[f"{name} {_HAS_THOUSANDS}"] = unread.str.contains(_THOUSANDS)
            checks[f"{name} cannot be read"] = unread.is_not_null()
        rows = self.rows.with_columns(**values, _fault=_first(checks))
        if faults:
            rows = rows.with_columns(_fault=pl.coalesce("_fault", _first(faults)))
        with reading(self.name):
            counts = dict(rows.group_by("_fault").len().sort("_fault").collect().iter_rows())
        for why in filter(None, counts):
            if why.endswith(_HAS_THOUSANDS):  # to drop those rows would drop all that is large
                raise InputError(f"{self.name}: {why}; save the file without them")
        if not counts.pop(None, 0):
            reasons = "; ".join(f"in {count:,}, {why}" for why, count in counts.items())
            raise self.refusal(f"no row can be used ({reasons})" if counts else "it has no rows")
        remarks.dropped.update({f"{self.name}: {why}": count for why, count in counts.items()})
        return rows.filter(pl.col("_fault").is_null()).drop("_fault")

    def numbers(self, *columns: str) -> dict[str, pl.Expr]:
        return {column: self.number(column) for column in columns}

    def _scan(self, file: File, columns: Sequence[str], header: bool) -> pl.LazyFrame:
        head = read_head(file.path, file.name, _HEAD_BYTES)
        if head.startswith(b"PAR1"):
            return pl.scan_parquet(file.path, glob=False)
        check_packing(file.path, file.name)  # polars unpacks it whole
        if b"\0" in head:
            raise InputError(f"{file.name}: not text in UTF-8; save it as CSV UTF-8")
        text = head.decode("utf-8-sig", errors="replace")
        if not text.strip():
            raise self.refusal("it is empty")
        if text.lstrip().startswith("{"):
            return pl.scan_ndjson(file.path, infer_schema_length=None)
        if text.lstrip().startswith("["):
            return pl.read_json(whole(file), infer_schema_length=None).lazy()
        skip, separator = self._layout(text.split("\n")[:30], columns, header)
        self._decimal_comma = separator == ";"
        if self._decimal_comma and (found := _GROUPED.search(text)) and not _POINT.search(text):
            raise InputError(
                f"{file.name}: {found[0]} could have a decimal point or a thousands separator; "
                "save the file without thousands separators, and with commas between cells"
            )
        return pl.scan_csv(
            file.path,
            separator=separator,
            skip_lines=skip,
            has_header=header,
            with_column_names=None if header else lambda names: [*columns, *names[len(columns) :]],
            infer_schema=False,
            encoding="utf8-lossy",
            null_values=["NA", "N/A", "NaN", "nan", "NULL", "null", "None", "\\N"],
            truncate_ragged_lines=True,
            glob=False,
        )

    def _layout(self, lines: list[str], columns: Sequence[str], header: bool) -> tuple[int, str]:
        """The line and the separator that best give `columns`: a title may stand above."""
        wanted = set(map(heading, columns))
        splits = {
            (number, separator): next(csv.reader([line.strip("\r")], delimiter=separator), [])
            for number, line in enumerate(lines)
            for separator in _SEPARATORS
            if "\r" not in line.strip("\r")
        }
        if not splits:
            raise InputError(f"{self.name}: its lines end in a bare CR; save it as CSV UTF-8")
        if header:
            return max(splits, key=lambda key: len(wanted & set(map(heading, splits[key]))))
        for key, cells in splits.items():
            if len(cells) >= len(columns) and not any(cells[len(columns) :]):
                return key
        widest = max(map(len, splits.values()))
        raise self.refusal(f"it has {widest} columns, and not {len(columns)}")


def _first(checks: Mapping[str, pl.Expr]) -> pl.Expr:
    return pl.coalesce(pl.when(failed).then(pl.lit(why)) for why, failed in checks.items())
