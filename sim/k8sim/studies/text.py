"""A study's findings as text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from k8sim.studies import findings
from k8sim_events.views.text import one_line, table

if TYPE_CHECKING:
    from k8sim.studies.result import Study

_MOST_ROWS = 24
_MOST_NOTICES = 20


def as_text(study: Study) -> str:
    opening = [findings.headline(study), *findings.cautions(study)]
    if study.reused:
        opening.insert(1, f"{study.reused:,} trials were in the store already.")
    parts = ["\n".join(map(one_line, opening))]
    for title, rows, note in findings.sections(
        study, max(1, _MOST_ROWS // len(study.info.variants))
    ):
        cells = table([{name.upper(): cell for name, cell in row.items()} for row in rows])
        parts.append("\n".join([one_line(title), cells, *map(one_line, note.splitlines())]))
    if notices := study.notices():
        listed = [f"  {one_line(notice)}" for notice in notices[:_MOST_NOTICES]]
        if len(notices) > _MOST_NOTICES:
            listed.append(
                f"  ... and {len(notices) - _MOST_NOTICES:,} more: the report has them all"
            )
        parts.append("\n".join(["Not simulated, or assumed", *listed]))
    return "\n\n".join(parts)
