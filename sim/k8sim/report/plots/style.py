"""What the charts share: their look, and their axis of time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt
import polars as pl

from k8sim_events.durations import DAY, HOUR, MINUTE, SECOND

WIDTH = 720
BLUE, ORANGE, RED, GREEN, GREY, INK = (
    "#3b76af",
    "#e8912d",
    "#d1403f",
    "#4f9d69",
    "#9aa3ad",
    "#24292f",
)
_UNITS = (("days", DAY), ("hours", HOUR), ("minutes", MINUTE), ("seconds", SECOND))


def microseconds(column: str) -> pl.Expr:
    return pl.col(column).dt.total_microseconds()


@dataclass(frozen=True)
class TimeAxis:
    """Counts in the largest unit of which it spans at least three."""

    end_us: int
    start_us: int = 0

    @property
    def unit(self) -> tuple[str, int]:
        return next((u for u in _UNITS if self.end_us - self.start_us >= 3 * u[1]), _UNITS[-1])

    def of(self, time_us: pl.Expr) -> pl.Expr:
        return (time_us.clip(self.start_us, self.end_us) / self.unit[1]).round(6)

    def x(self, field: str, *, titled: bool = True) -> alt.X:
        name, size = self.unit
        scale = alt.Scale(domain=[self.start_us / size, self.end_us / size], nice=False)
        return alt.X(f"{field}:Q", scale=scale, title=name if titled else None).axis(tickCount=12)

    def bucket(self, time_us: pl.Expr, buckets: int) -> pl.Expr:
        return (time_us - self.start_us) // (max(1, (self.end_us - self.start_us) // buckets))


def colours(field: str, palette: dict[str, str]) -> alt.Color:
    scale = alt.Scale(domain=list(palette), range=list(palette.values()))
    return alt.Color(f"{field}:N", scale=scale, title=None)


def shortened(text: str, length: int = 90) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def finished(chart: Any, title: str, notes: Sequence[str] = ()) -> alt.TopLevelMixin:
    heading = alt.Title(title, subtitle=list(notes), anchor="start", fontSize=15, offset=10)
    styled: alt.TopLevelMixin = (
        chart.properties(title=heading)
        .configure_view(stroke=None)
        .configure_axis(titleFontWeight="normal", gridColor="#eceff2", labelLimit=320)
        .configure_legend(orient="bottom", labelLimit=220, symbolOpacity=1)
        .configure_title(color=INK, subtitleColor="#57606a")
    )
    return styled


def nothing(title: str, reason: str) -> alt.TopLevelMixin:
    blank = alt.Chart(pl.DataFrame({"x": [0]})).mark_point(opacity=0)
    return finished(blank.properties(width=WIDTH, height=1), title, [reason])
