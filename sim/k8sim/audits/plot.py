"""An audit as a grid: which fault takes which workload down."""

from collections import Counter

import altair as alt
import polars as pl

from k8sim.audits import Audit
from k8sim.audits.wording import named, time
from k8sim.report.plots import style

TITLE = "What each fault breaks"
_MOST_FAULTS = 14
_MOST_SUBJECTS = 30
_HARMS = {  # worst first: the legend's words, the colour, and the weight in choosing what to draw
    "control-plane": ("control plane down", style.INK, 1000),
    "stays-down": ("down, and not back", style.RED, 100),
    "drain-blocked": ("blocks the drain", style.BLUE, 30),
    "down": ("down for a while", style.ORANGE, 10),
    "short": ("short of pods", style.GREY, 1),
}


def chart(audit: Audit) -> alt.TopLevelMixin:
    cells: dict[tuple[str, str], tuple[str, str, str]] = {}
    faults: Counter[str] = Counter()
    subjects: Counter[str] = Counter()
    for trial in audit.trials:
        fault = trial.target.label
        for effect in trial.effects if trial.target.scope != "pair" else ():
            subject = named(effect.subject)
            if effect.harm in _HARMS and (fault, subject) not in cells:
                words, _, weight = _HARMS[effect.harm]
                left = f"{effect.serving}/{effect.desired}" if effect.desired else ""
                label = {"down": time(effect.down_seconds), "short": left}.get(effect.harm, "")
                cells[fault, subject] = words, label, effect.why
                faults[fault] += weight
    if not cells:
        return style.nothing(TITLE, "No one node or zone takes a workload down or blocks a drain.")
    columns = [fault for fault, _ in faults.most_common(_MOST_FAULTS)]
    weights = {words: weight for words, _, weight in _HARMS.values()}
    for (fault, subject), (words, *_) in cells.items():
        subjects[subject] += weights[words] * (fault in columns)
    rows = [subject for subject, weight in subjects.most_common(_MOST_SUBJECTS) if weight]
    drawn = [(*key, *cell) for key, cell in cells.items() if key[0] in columns and key[1] in rows]
    frame = pl.DataFrame(drawn, ["fault", "subject", "harm", "label", "why"], orient="row")
    used = {words: colour for words, colour, _ in _HARMS.values() if words in frame["harm"]}
    grid = alt.Chart(frame).encode(
        alt.X("fault:N", sort=columns, title=None).axis(orient="top", labelAngle=-35, ticks=False),
        alt.Y("subject:N", sort=rows, title=None).axis(ticks=False),
    )
    boxes = grid.mark_rect(stroke="white", strokeWidth=2).encode(
        style.colours("harm", used), tooltip=["fault", "subject", "harm", "why"]
    )
    labels = grid.mark_text(fontSize=10, color=style.INK).encode(text="label:N")
    notes = []
    if len(faults) > len(columns) or len(subjects) > len(rows):
        notes = [
            f"The worst {len(columns)} of {len(faults):,} faults that break something, and "
            f"{len(rows)} of {len(subjects):,} workloads and budgets."
        ]
    step = max(44, min(90, 440 // len(columns)))
    sized = (boxes + labels).properties(width=alt.Step(step), height=alt.Step(20))
    return style.finished(sized, TITLE, notes)
