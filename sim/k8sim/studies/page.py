"""The report of one study."""

from k8sim.report.page import render
from k8sim.studies import findings
from k8sim.studies.result import Study

_MOST_ROWS = 120


def study_page(study: Study) -> str:
    plots, variants = study.plot, len(study.info.variants)
    priced = "cost" in study.totals()["measure"]
    # A page may be passed on, so it does not say where the store is.
    sections = findings.sections(study, max(1, _MOST_ROWS // variants), with_store=False)
    return render(
        "study.html",
        name=study.info.name,
        headline=findings.headline(study),
        cautions=list(findings.cautions(study)),
        charts=[
            plots.availability(),
            *([plots.differences()] if variants > 1 else []),
            *([plots.cost()] if variants > 1 and priced else []),
            plots.downtime(),
        ],
        sections=sections,
        notices=study.notices(),
    )
