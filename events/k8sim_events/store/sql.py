"""A store: many runs in one database."""

import os
from datetime import datetime

from sqlalchemy import Connection, inspect, select

from k8sim_events.store import schema
from k8sim_events.store.database import Database, StoreError
from k8sim_events.store.log import RunInfo
from k8sim_events.store.stored_log import StoredLog


class Store:
    def __init__(self, location: str | os.PathLike[str]) -> None:
        """`location` is a path, or an SQLAlchemy URL. Nothing is touched until it is used."""
        self.database = Database(location)

    def exists(self) -> bool:
        """Whether it has been set up. Anything else at its location is refused."""
        return not self.database.absent and self.database.read(self._is_set_up)

    def set_up(self) -> None:
        if self.exists():
            return
        with self.database.connect() as connection:
            self.database.lock_for_setup(connection)
            if not self._is_set_up(connection):
                schema.tables.create_all(connection, checkfirst=False)
                connection.execute(schema.store_format.insert(), {"version": schema.FORMAT})

    def runs(self) -> list[RunInfo]:
        return [log.info for log in self.logs()]

    def logs(self) -> list[StoredLog]:
        """Oldest first, and without those whose inputs turned out to be wrong."""
        if not self.exists():
            raise StoreError(
                f"{self.database.name}: there is no store here; "
                "run a scenario first, or name another with --store"
            )
        query = select(schema.runs).where(~schema.runs.c.refused).order_by(schema.runs.c.id)
        return [
            StoredLog(
                self.database,
                RunInfo(
                    row.id,
                    row.name,
                    row.seed,
                    datetime.fromisoformat(row.start),
                    row.end_us,
                    row.finished,
                    row.product_version,
                ),
                row.last_seq,
            )
            for row in self.database.fetch(query)
        ]

    def log(self, run: int | None = None) -> StoredLog:
        """By default, the latest run."""
        logs = {log.info.id: log for log in self.logs()}
        if not logs:
            raise StoreError(f"{self.database.name}: it holds no run yet")
        if run is not None and run not in logs:
            raise StoreError(
                f"{self.database.name}: it has no run {run}; "
                f"its runs are {min(logs)} to {max(logs)}"
            )
        return logs[max(logs) if run is None else run]

    def _is_set_up(self, connection: Connection) -> bool:
        names = set(inspect(connection).get_table_names())
        if schema.store_format.name not in names:
            # A server's database may be shared, but a file is wholly ours or not at all.
            if names if self.database.sqlite else names & set(schema.tables.tables):
                raise StoreError(
                    f"{self.database.name}: this database is not a k8sim store; name another"
                )
            return False
        version = connection.scalar(select(schema.store_format.c.version))
        if version != schema.FORMAT:
            raise StoreError(
                f"{self.database.name}: its format is {version}, and this k8sim reads "
                f"{schema.FORMAT}; upgrade k8sim"
            )
        return True
