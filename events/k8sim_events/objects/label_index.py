"""Match labels with selectors, in either direction, without trying every pair."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Generic, TypeVar

from k8sim_events.objects.selectors import LabelSelector

K = TypeVar("K", bound=Hashable)
_Pair = tuple[str, str]
_ANY: _Pair = ("", "")


class _Buckets(Generic[K]):
    """Keys under label pairs, in order of arrival so that results are reproducible."""

    def __init__(self) -> None:
        self._buckets: dict[_Pair, dict[K, None]] = {}

    def _file(self, pair: _Pair, key: K) -> None:
        self._buckets.setdefault(pair, {})[key] = None

    def _unfile(self, pair: _Pair, key: K) -> None:
        bucket = self._buckets[pair]
        del bucket[key]
        if not bucket:
            del self._buckets[pair]

    def _narrowest(self, selector: LabelSelector) -> list[_Pair] | None:
        """Pairs of which a match must carry one, with the fewest keys; None if there are none."""
        choices = [
            [(rule.key, value) for value in dict.fromkeys(rule.values)]
            for rule in selector.requirements()
            if rule.operator == "In"
        ]
        return min(
            choices,
            key=lambda pairs: sum(len(self._buckets.get(pair, ())) for pair in pairs),
            default=None,
        )


class LabelIndex(_Buckets[K]):
    """Labelled things, found by selector."""

    def __init__(self) -> None:
        super().__init__()
        self._labels: dict[K, Mapping[str, str]] = {}

    def add(self, key: K, labels: Mapping[str, str]) -> None:
        self.discard(key)
        self._labels[key] = labels
        for pair in labels.items():
            self._file(pair, key)

    def discard(self, key: K) -> None:
        for pair in self._labels.pop(key, {}).items():
            self._unfile(pair, key)

    def select(self, selector: LabelSelector) -> list[K]:
        pairs = self._narrowest(selector)
        groups = [self._labels] if pairs is None else [self._buckets.get(p, {}) for p in pairs]
        return [key for keys in groups for key in keys if selector.matches(self._labels[key])]


class SelectorIndex(_Buckets[K]):
    """Things that have a selector, found by the labels that they would select."""

    def __init__(self) -> None:
        super().__init__()
        self._entries: dict[K, tuple[LabelSelector, list[_Pair]]] = {}

    def __len__(self) -> int:
        return len(self._entries)

    def add(self, key: K, selector: LabelSelector) -> None:
        self.discard(key)
        pairs = self._narrowest(selector) or [_ANY]
        self._entries[key] = selector, pairs
        for pair in pairs:
            self._file(pair, key)

    def discard(self, key: K) -> None:
        if key in self._entries:
            for pair in self._entries.pop(key)[1]:
                self._unfile(pair, key)

    def matching(self, labels: Mapping[str, str]) -> Iterator[K]:
        for pair in (_ANY, *labels.items()):
            for key in self._buckets.get(pair, ()):
                if self._entries[key][0].matches(labels):
                    yield key
