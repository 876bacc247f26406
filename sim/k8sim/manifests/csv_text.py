"""The rows of a CSV file that a person wrote, or a spreadsheet saved."""

import csv
import io
import re
from collections.abc import Iterator

_SEPARATOR = re.compile(r"[ \r\n]*+[^,;\t\r\n]*([;\t])")
_DECIMAL_COMMA = re.compile(r"[0-9]+,[0-9]+[A-Za-z]*")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")


class CsvRows(Iterator[list[str]]):
    """Cells without the spaces around them. Blank rows are passed over.

    Commas part them, or the semicolons or tabs that the header has instead.
    """

    def __init__(self, text: str, *, strict: bool = False) -> None:
        lines = io.StringIO(text, newline="")
        separator = found[1] if (found := _SEPARATOR.match(text)) else ","
        self._reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
        self._cell = _with_decimal_point if separator == ";" else str.strip

    @property
    def line(self) -> int:
        """Where the latest row ended."""
        return self._reader.line_num

    def __next__(self) -> list[str]:
        while True:
            cells = list(map(self._cell, next(self._reader)))
            if any(cells):
                return cells


def _with_decimal_point(cell: str) -> str:
    """Spreadsheets part cells with semicolons where numbers are written as 1.200,5."""
    cell = cell.strip()
    if _GROUPED.fullmatch(cell):
        raise csv.Error(f"the point in {cell} may part thousands; save it without such separators")
    return cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell
