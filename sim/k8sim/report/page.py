"""Turns a template into one HTML file that needs no network. Users' text is always escaped."""

import os
from datetime import timedelta
from pathlib import Path
from typing import Any

import altair as alt
import jinja2
import vl_convert
from markupsafe import Markup

from k8sim_events import __version__
from k8sim_events.durations import SECOND, format_roughly, parse_duration
from k8sim_events.errors import InputError
from k8sim_events.paths import writing
from k8sim_events.wording import percent

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("k8sim.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def _svg(chart: alt.TopLevelMixin) -> Markup:
    return Markup(vl_convert.vegalite_to_svg(chart.to_dict(validate=False), allowed_base_urls=[]))


def _duration(value: timedelta | float | None) -> str:
    """From a timedelta or seconds."""
    if value is None:
        return "-"
    time_us = parse_duration(value) if isinstance(value, timedelta) else round(value * SECOND)
    return format_roughly(time_us)


def _percent(share: float | None) -> str:
    return "-" if share is None else percent(share, 2)


_templates.filters |= {"svg": _svg, "duration": _duration, "percent": _percent}


def render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(version=__version__, **values)


def save(html: str, path: str | os.PathLike[str]) -> Path:
    target = Path(path)
    if target.suffix.lower() not in (".html", ".htm"):  # or a slip could overwrite the store
        raise InputError(f"{path}: a report is a web page; give a name that ends in .html")
    with writing(path):
        target.write_text(html, encoding="utf-8")
    return target
