"""The small languages inside manifests: quantities, durations and selectors."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from k8sim_events.durations import LONGEST, format_duration, parse_duration
from k8sim_events.errors import InputError
from k8sim_events.objects.label_index import LabelIndex, SelectorIndex
from k8sim_events.objects.quantity import amount, canonical, format_amount
from k8sim_events.objects.selectors import parse_selector


@pytest.mark.parametrize(
    ("resource", "quantity", "expected", "written"),
    [
        ("cpu", 0.5, 500, "500m"),
        ("cpu", "2000m", 2000, "2"),
        ("cpu", "0.0001", 1, "1m"),
        ("memory", "1.5Gi", 1536 * 2**20, "1536Mi"),
        ("memory", "200M", 200_000_000, "200M"),
        ("memory", "1024Ki", 2**20, "1Mi"),
        ("memory", "100m", 1, "100m"),
        ("memory", "1E", 10**18, "1E"),
    ],
)
def test_quantities_count_as_kubernetes_counts_them(resource, quantity, expected, written):
    assert (amount(resource, quantity), canonical(quantity)) == (expected, written)


@pytest.mark.parametrize("quantity", ["", "1gb", "1 Gi", "Mi", "1e999999999", "1,5"])
def test_a_bad_quantity_is_named(quantity):
    with pytest.raises(InputError, match="is not a quantity"):
        amount("memory", quantity)


@given(st.sampled_from(["cpu", "memory"]), st.integers(0, 2**60))
def test_an_amount_survives_being_written(resource, value):
    assert amount(resource, format_amount(resource, value)) == value


@pytest.mark.parametrize(
    ("text", "seconds"), [("1m30s", 90), ("1.5h", 5400), ("2d", 172_800), ("250ms", 0.25), (0, 0)]
)
def test_durations_are_gos_with_days(text, seconds):
    assert parse_duration(text) == seconds * 1_000_000


@pytest.mark.parametrize("text", ["", "90", 90, "-5s", "5 moons", "m5", "40000d"])
def test_a_bad_duration_is_refused(text):
    with pytest.raises(InputError, match=r"not a duration|is negative|longer than the limit"):
        parse_duration(text)


@given(st.integers(0, LONGEST // 1000))
def test_a_duration_survives_being_written(millis):
    assert parse_duration(format_duration(millis * 1000)) == millis * 1000


@pytest.mark.parametrize(
    ("text", "matches"),
    [
        ("", True),
        ("app=web, tier in (a, b)", True),
        ("app==web,!canary,cores>8", True),
        ("canary!=yes,canary notin (yes)", True),
        ("cores<8", False),
        ("app>1", False),
        ("canary", False),
    ],
)
def test_selectors_read_as_kubectl_reads_them(text, matches):
    assert parse_selector(text).matches({"app": "web", "tier": "b", "cores": "16"}) is matches


@given(st.text("ainmsd15.e+-=!,() <Gi", max_size=20) | st.text(max_size=10))
def test_any_text_is_read_or_refused_cleanly(text):
    with contextlib.suppress(InputError):
        assert parse_duration(text) >= 0
    with contextlib.suppress(InputError):
        assert amount("cpu", canonical(text)) == amount("cpu", text)
    with contextlib.suppress(InputError):
        selector = parse_selector(text)
        assert len(selector.match_expressions) <= text.count(",") + 1


LABELS = st.dictionaries(st.sampled_from("abc"), st.sampled_from("xy"))
CLAUSES = st.sampled_from(["a=x", "b in (x,y)", "c!=y", "!a", "b", "c=x"])
SELECTORS = st.lists(CLAUSES, max_size=2).map(",".join).map(parse_selector)


@given(st.lists(LABELS, max_size=6), st.lists(SELECTORS, max_size=6))
def test_the_indexes_find_what_trying_every_pair_finds(labelled, selectors):
    by_selector, by_labels = LabelIndex(), SelectorIndex()
    for index, items in (by_selector, labelled), (by_labels, selectors):
        for key, item in enumerate(items):
            index.add(key, item)
        index.discard(0)
    for selector in selectors:
        expected = [key for key, labels in enumerate(labelled) if key and selector.matches(labels)]
        assert sorted(by_selector.select(selector)) == expected
    for labels in labelled:
        expected = [key for key, each in enumerate(selectors) if key and each.matches(labels)]
        assert sorted(by_labels.matching(labels)) == expected
