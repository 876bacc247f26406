"""The report of an audit."""

from itertools import groupby

from k8sim.audits import Audit, plan, wording
from k8sim.report.page import render
from k8sim_events.views.yaml_output import as_yaml

_MOST_ROWS = 50


def audit_page(audit: Audit) -> str:
    tone, verdict = wording.verdict(audit)
    return render(
        "audit.html",
        audit=audit,
        tone=tone,
        verdict=verdict,
        wording=wording,
        sections=[(text, list(each)) for text, each in groupby(audit.findings, wording.heading)],
        step_of=lambda finding: as_yaml([plan.step(audit.trial_of(finding).target)]),
        exposures=sorted(audit.exposures, key=lambda e: (len(e.nodes), -(e.down_seconds or 0))),
        chart=audit.plot(),
        most_rows=_MOST_ROWS,
    )
