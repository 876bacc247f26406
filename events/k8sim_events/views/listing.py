"""The objects that a `get` found, in each of kubectl's output formats."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, overload

import msgspec

from k8sim_events.errors import InputError
from k8sim_events.objects.kinds import Manifest
from k8sim_events.state import Record, State
from k8sim_events.views import jsonpath
from k8sim_events.views.columns import columns
from k8sim_events.views.manifests import Json, as_json, as_list, manifest_of
from k8sim_events.views.query import Target, qualified_name
from k8sim_events.views.text import Printable, Row, Text, aligned, listed, pairs, table


class Listing(Printable, Sequence[Manifest]):
    """A sequence of manifests that prints as kubectl's table."""

    def __init__(
        self,
        state: State,
        records: Sequence[Record],
        targets: Sequence[Target],
        *,
        all_namespaces: bool,
    ) -> None:
        self._state, self._records = state, records
        self.namespaced = any(target.kind.namespaced for target in targets)
        self._with_namespace = all_namespaces and self.namespaced
        self._with_kind = len({target.kind for target in targets}) > 1
        self._single = len(targets) == len(records) == 1 and bool(targets[0].name)

    @cached_property
    def _manifests(self) -> list[Manifest]:
        return [manifest_of(self._state, record) for record in self._records]

    def __len__(self) -> int:
        return len(self._records)

    @overload
    def __getitem__(self, index: int) -> Manifest: ...
    @overload
    def __getitem__(self, index: slice) -> list[Manifest]: ...
    def __getitem__(self, index: int | slice) -> Manifest | list[Manifest]:
        return self._manifests[index]

    def __str__(self) -> str:
        return str(self.table()) or "No resources found"

    def json(self) -> Json:
        """What `-o json` prints, as dicts and lists."""
        items = [as_json(self._state, record) for record in self._records]
        return items[0] if self._single else as_list(items)

    def rows(self, *, wide: bool = False) -> list[Row]:
        """The table's cells by heading, ready for `polars.DataFrame`."""
        now = self._state.calendar(self._state.now)
        return [self._identity(obj) | columns(obj, now, wide=wide) for obj in self]

    def table(
        self,
        *,
        wide: bool = False,
        label_columns: Sequence[str] = (),
        show_labels: bool = False,
        headers: bool = True,
    ) -> Text:
        """One table for each kind."""
        headings = [key.rpartition("/")[2].upper() for key in label_columns]
        headings += ["LABELS"] * show_labels
        tables = []
        everything = zip(self, self.rows(wide=wide), strict=True)
        for _, group in groupby(everything, key=lambda pair: pair[0].kind):
            lines: list[list[object]] = []
            for obj, row in group:
                if headers and not lines:
                    lines.append([*row, *headings])
                labels = [obj.labels.get(key, "") for key in label_columns]
                labels += [listed(pairs(obj.labels))] if show_labels else []
                lines.append([*row.values(), *labels])
            tables.append(aligned(lines))
        return Text(("\n\n" if headers else "\n").join(tables))

    def formatted(self, output: str, *, headers: bool = True) -> str:
        """As `-o` says: name, json, yaml, jsonpath=... or custom-columns=..."""
        form, _, argument = output.partition("=")
        if output == "name":
            return "\n".join(qualified_name(each.kind, each.name) for each in self._records)
        if output in ("json", "yaml"):
            return dump(self.json(), output)
        if form == "jsonpath" and argument:
            return jsonpath.render(argument, self.json())
        if form == "custom-columns" and all(":" in each for each in argument.split(",")):
            return table(self._custom_rows(argument), headers=headers)
        raise InputError(
            f"{output!r} is not an output format; use wide, name, json, yaml, "
            "jsonpath={.items[*].metadata.name} or custom-columns=NODE:.spec.nodeName"
        )

    def _identity(self, obj: Manifest) -> Row:
        name = qualified_name(obj.kind, obj.name) if self._with_kind else obj.name
        if self._with_namespace:
            return {"NAMESPACE": obj.namespace, "NAME": name}
        return {"NAME": name}

    def _custom_rows(self, specification: str) -> list[Row]:
        parts = [each.partition(":") for each in specification.split(",")]
        paths = {heading: jsonpath.JsonPath(path) for heading, _, path in parts}
        trees = (as_json(self._state, record) for record in self._records)
        return [
            {head: listed(map(jsonpath.as_text, path.find(tree))) for head, path in paths.items()}
            for tree in trees
        ]


def dump(tree: Any, output: str) -> str:
    """`tree` as `json` or `yaml`, with keys sorted as kubectl sorts them."""
    if output == "json":
        return msgspec.json.format(msgspec.json.encode(tree, order="sorted"), indent=4).decode()
    from k8sim_events.views.yaml_output import as_yaml

    return as_yaml(tree)


def dump_list(pages: Iterable[list[Json]], output: str) -> Iterator[str]:
    """The lines of one `List` of all the pages' items, a page at a time."""
    head, tail = re.split(r"\n.*\{\}\n", dump(as_list([{}]), output))
    held = ""
    for page in pages:
        yield held + "," * (output == "json") if held else head
        held = dump(as_list(page), output)[len(head) + 1 : -len(tail) - 1]
    yield f"{held}\n{tail}" if held else dump(as_list([]), output)
