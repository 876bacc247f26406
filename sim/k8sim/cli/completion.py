"""Words that the shell asks for at a Tab. Each list is imported only then."""

from collections.abc import Iterable


def kinds(_: object) -> Iterable[str]:
    from k8sim_events.objects.kinds import KINDS

    return sorted(kind.plural for kind in KINDS.values())


def tables(_: object) -> Iterable[str]:
    from k8sim_events.analysis.run import TABLES

    return TABLES


def trace_formats(_: object) -> Iterable[str]:
    from k8sim.traces.formats import FORMATS

    return list(FORMATS)
