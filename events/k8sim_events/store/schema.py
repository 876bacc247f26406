"""The store's tables."""

from sqlalchemy import (
    DDL,
    BigInteger,
    Boolean,
    Column,
    Float,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    event,
)

FORMAT = 1

tables = MetaData()

store_format = Table("k8sim_format", tables, Column("version", Integer, nullable=False))

runs = Table(
    "runs",
    tables,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("seed", BigInteger, nullable=False),
    Column("start", Text, nullable=False),
    Column("end_us", BigInteger, nullable=False),
    Column("last_seq", BigInteger, nullable=False),
    Column("finished", Boolean, nullable=False),
    Column("refused", Boolean, nullable=False, default=False),
    Column("product_version", Text, nullable=False),
    Column("format_version", Integer, nullable=False),
)

inputs = Table(
    "inputs",
    tables,
    Column("run", Integer, primary_key=True, autoincrement=False),
    Column("json_zlib", LargeBinary, nullable=False),
)

events = Table(
    "events",
    tables,
    Column("run", Integer, primary_key=True),
    Column("seq", BigInteger, primary_key=True),
    Column("time_us", BigInteger, nullable=False),
    Column("type", Text, nullable=False),
    Column("subject", Text, nullable=False),
    Column("born", BigInteger, nullable=False),
    Column("node", Text),
    Column("cause", BigInteger),
    Column("data", Text),
    sqlite_with_rowid=False,
)

shapes = Table(
    "pod_specs",
    tables,
    Column("run", Integer, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("priority", Integer, nullable=False),
    Column("cpu_millis", BigInteger, nullable=False),
    Column("memory_bytes", BigInteger, nullable=False),
    Column("requests", Text, nullable=False),
    Column("spec", Text, nullable=False),
)

blocks = Table(
    "event_blocks",
    tables,
    Column("run", Integer, primary_key=True),
    Column("first_seq", BigInteger, primary_key=True),
    Column("last_seq", BigInteger, nullable=False),
    Column("parquet", LargeBinary, nullable=False),
)

snapshots = Table(
    "snapshots",
    tables,
    Column("run", Integer, primary_key=True),
    Column("seq", BigInteger, primary_key=True),
    Column("time_us", BigInteger, nullable=False),
    Column("json_zlib", LargeBinary, nullable=False),
)

studies = Table(
    "studies",
    tables,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("first_seed", BigInteger, nullable=False),
    Column("trials", Integer, nullable=False),
    Column("precision", Float),
    Column("variants", Text, nullable=False),
    Column("after_run", Integer, nullable=False),
    Column("product_version", Text, nullable=False),
)

trial_inputs = Table(
    "trial_inputs",
    tables,
    Column("digest", Text, primary_key=True),
    Column("json_zlib", LargeBinary, nullable=False),
)

trials = Table(
    "trials",
    tables,
    Column("digest", Text, primary_key=True),
    Column("seed", BigInteger, primary_key=True),
    Column("crashed", Boolean, primary_key=True),
    Column("summary", Text, nullable=False),
)

_REFUSAL = "'the event log is append-only'"
_GUARDS = {
    "sqlite": [
        f"CREATE TRIGGER events_refuse_{change.lower()} BEFORE {change} ON events "
        f"BEGIN SELECT RAISE(ABORT, {_REFUSAL}); END"
        for change in ("UPDATE", "DELETE")
    ],
    "postgresql": [
        "CREATE OR REPLACE FUNCTION events_refuse_change() RETURNS trigger LANGUAGE plpgsql "
        f"AS $$ BEGIN RAISE EXCEPTION {_REFUSAL}; END $$",
        "CREATE TRIGGER events_refuse_change BEFORE UPDATE OR DELETE OR TRUNCATE ON events "
        "EXECUTE FUNCTION events_refuse_change()",
    ],
}
for _dialect, _statements in _GUARDS.items():
    for _statement in _statements:
        _guard = DDL(_statement).execute_if(dialect=_dialect)  # type: ignore[no-untyped-call]
        event.listen(events, "after_create", _guard)
