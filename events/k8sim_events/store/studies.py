"""Studies in a store, and the summaries of their trials.

A trial is known by the digest of its inputs and by its seed, not by its study. So any study that
needs it finds it, which is all that resuming takes, and writers never conflict.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from sqlalchemy import func, select

from k8sim_events.store import schema
from k8sim_events.store.database import StoreError
from k8sim_events.store.sql import Store


class VariantInfo(msgspec.Struct, frozen=True):
    name: str
    choices: dict[str, str]
    """What it has on each axis of the grid."""
    digest: str


class StudyInfo(msgspec.Struct):
    id: int
    name: str
    first_seed: int
    trials: int
    """Of each variant. Their seeds count up from `first_seed`."""
    precision: float | None
    variants: list[VariantInfo]
    product_version: str

    @property
    def seeds(self) -> range:
        return range(self.first_seed, self.first_seed + self.trials)


class StudyStore:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._database = store.database

    def begin(self, info: StudyInfo, inputs: Mapping[str, bytes]) -> None:
        """Add a study, and set its `id`. `inputs` are compressed, by digest."""
        self._store.set_up()
        row = msgspec.structs.asdict(info) | {
            "variants": msgspec.json.encode(info.variants).decode(),
            "after_run": select(func.coalesce(func.max(schema.runs.c.id), 0)).scalar_subquery(),
        }
        del row["id"]
        insert = schema.studies.insert().values(row).returning(schema.studies.c.id)
        with self._database.connect() as connection:
            info.id = connection.execute(insert).scalar_one()
            rows = sorted(inputs.items())  # writers that lock in one order cannot deadlock
            self._database.insert_rows(connection, schema.trial_inputs, rows, if_new=True)

    def add(self, info: StudyInfo, trials: Sequence[tuple[str, int, bool, str]]) -> None:
        """Store how many trials the study now wants, and rows of the `trials` table."""
        with self._database.connect() as connection:
            study = schema.studies.update().where(schema.studies.c.id == info.id)
            connection.execute(study, {"trials": info.trials})
            self._database.insert_rows(connection, schema.trials, sorted(trials), if_new=True)

    def summaries(self, digest: str, seeds: range, *, crashed: bool = False) -> dict[int, str]:
        """By seed, as JSON."""
        if not self._store.exists():
            return {}
        column = schema.trials.c
        query = select(column.seed, column.summary).where(
            column.digest == digest,
            column.crashed == crashed,
            column.seed.between(seeds.start, seeds.stop - 1),
        )
        return {row.seed: row.summary for row in self._database.fetch(query)}

    def inputs(self, digest: str) -> bytes:
        column = schema.trial_inputs.c
        (row,) = self._database.fetch(select(column.json_zlib).where(column.digest == digest))
        return bytes(row.json_zlib)

    def study(self, number: int | None = None) -> StudyInfo:
        """By default, the latest."""
        row = self._row(number)
        if row is None:
            missing = "holds no study" if number is None else f"has no study {number}"
            raise StoreError(
                f"{self._database.name}: it {missing}; "
                "run `k8sim study` first, or name another store with --store"
            )
        fields = {name: getattr(row, name) for name in StudyInfo.__struct_fields__}
        return msgspec.convert(fields | {"variants": msgspec.json.decode(row.variants)}, StudyInfo)

    def is_newest(self) -> bool:
        """Whether the last thing to be added to the store was a study, rather than a run."""
        row = self._row(None)
        return row is not None and all(run.id <= row.after_run for run in self._store.runs())

    def _row(self, number: int | None) -> Any:
        if not self._store.exists() or not 0 <= (number or 0) < 2**31:
            return None
        query = select(schema.studies).order_by(schema.studies.c.id.desc()).limit(1)
        if number is not None:
            query = query.where(schema.studies.c.id == number)
        return next(iter(self._database.fetch(query)), None)
