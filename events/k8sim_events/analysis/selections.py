"""The pods that Services and disruption budgets select, as labels and selectors change."""

from collections import defaultdict

import msgspec
import polars as pl

from k8sim_events.analysis import lives
from k8sim_events.analysis.source import LABELS, Source, decode, is_a, ref_parts, shared
from k8sim_events.analysis.spells import overlap, stack, until_next
from k8sim_events.facts import Event
from k8sim_events.facts.objects import ObjectCreated, ObjectDeleted, Reconfigured, Relabelled
from k8sim_events.objects.label_index import SelectorIndex
from k8sim_events.objects.selectors import LabelSelector

SERVICE = pl.col("subject").str.starts_with("Service/")
BUDGET = pl.col("subject").str.starts_with("PodDisruptionBudget/")


@shared
def _history(source: Source) -> pl.DataFrame:
    types: tuple[type[Event], ...] = (ObjectCreated, Reconfigured, ObjectDeleted)
    return source.read(types, "type", "subject", "data").filter(SERVICE | BUDGET)


def setting(source: Source, manifest_name: str, python_name: str) -> pl.DataFrame:
    """Spells of one field of the spec of each Service and budget, as JSON text in `value`."""
    data = pl.col("data").str
    value = pl.coalesce(
        data.json_path_match(f"$.manifest.spec.{manifest_name}"),
        data.json_path_match(f"$.settings.{python_name}"),
    )
    events = _history(source).filter(
        ~is_a(Reconfigured) | data.contains(f'"{python_name}":', literal=True)
    )
    spells = until_next(events.select("seq", "type", "subject", value=value), "subject")
    return spells.filter(~is_a(ObjectDeleted)).drop("type")


@shared
def selectors(source: Source) -> pl.DataFrame:
    """Spells of each `subject` that has a `selector`, which is a LabelSelector as JSON."""
    value = pl.col("value")
    return (
        setting(source, "selector", "selector")
        .filter(value.is_not_null() & (BUDGET | (value != "{}")))
        .select(
            "subject",
            "start",
            "end",
            ref_parts("subject")[1],
            selector=pl.when(SERVICE)
            .then(pl.concat_str(pl.lit('{"matchLabels":'), value, pl.lit("}")))
            .otherwise(value),
        )
    )


def matching(source: Source, labelled: pl.DataFrame) -> pl.DataFrame:
    """Pair each row, by its `namespace` and `labels`, with each `selector` that it satisfies."""
    indexes: defaultdict[str, SelectorIndex[str]] = defaultdict(SelectorIndex)
    keys: set[str] = set()
    for namespace, text in selectors(source).select("namespace", "selector").unique().iter_rows():
        selector = msgspec.json.decode(text, type=LabelSelector)
        indexes[namespace].add(text, selector)
        keys.update(rule.key for rule in selector.requirements())
    # Pods differ in labels that nothing selects on. Without those, few sets are left to try.
    entries = pl.col("labels").map.entries()
    relevant = entries.list.filter(pl.element().struct.field("key").is_in(sorted(keys)))
    rows = labelled.with_columns(labels=pl.struct(pairs=relevant).struct.json_encode())
    found = [
        (namespace, text, selector_text)
        for namespace, text in rows.select("namespace", "labels").unique().iter_rows()
        for selector_text in indexes[namespace].matching(_labels(text))
    ]
    schema = dict.fromkeys(["namespace", "labels", "selector"], pl.String)
    pairs = pl.DataFrame(found, schema, orient="row")
    return rows.join(pairs, on=["namespace", "labels"]).drop("labels")


def _labels(text: str) -> dict[str, str]:
    return {pair["key"]: pair["value"] for pair in msgspec.json.decode(text)["pairs"] or ()}


@shared
def selected(source: Source) -> pl.DataFrame:
    """Spells in which a `subject` selects a `pod`, with the `selector` that does it."""
    relabelled = source.read(Relabelled, "subject", "born", "data")
    relabelled = relabelled.filter(pl.col("subject").str.starts_with("Pod/")).select(
        "seq", "data", ref_parts("subject")[1], pod="born", form="seq"
    )
    forms = stack(lives.forms(source), relabelled.select("form", "namespace", "data"))
    matches = matching(source, decode(forms, labels=LABELS))
    created = lives.creations(source).select("pod", "form", seq="pod")
    spells = until_next(stack(created, relabelled.select(created.columns)), "pod")
    pods = spells.join(matches, on="form").drop("form")
    return overlap(pods, selectors(source), ["namespace", "selector"]).drop("namespace")
