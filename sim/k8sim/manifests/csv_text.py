"""The rows of a CSV file that a person wrote, or a spreadsheet saved."""

import csv
import io
from collections.abc import Iterator


class CsvRows(Iterator[list[str]]):
    """Cells without the spaces around them. Blank rows are passed over."""

    def __init__(self, text: str, *, strict: bool = False) -> None:
        lines = io.StringIO(text, newline="")
        self._reader = csv.reader(lines, skipinitialspace=True, strict=strict)

    @property
    def line(self) -> int:
        """Where the latest row ended."""
        return self._reader.line_num

    def __next__(self) -> list[str]:
        while True:
            cells = [cell.strip() for cell in next(self._reader)]
            if any(cells):
                return cells
