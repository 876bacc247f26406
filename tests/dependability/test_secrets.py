"""Marked secrets, planted wherever users keep them, reach nothing that k8sim writes."""

import io
import json
import re
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest

from k8sim import runner
from k8sim_events.store import writer
from tests.manifests.test_redaction import SECRET, leaky_objects, leaky_template
from tests.support import deployment, node, obj

BORN = {"uid": "1", "creationTimestamp": "2026-01-01T00:00:00Z"}
NOTES = {"example.com/token": SECRET, "example.com/link": f"https://me:{SECRET}@db"}
ENV = {"containers": [{"name": "main", "env": [{"name": "A", "value": f"{SECRET}1"}]}]}
REPLACE = [{"op": "add", "path": "/spec/template/spec/containers/0/args", "value": [SECRET]}]
COMMANDS = [
    f"set env deploy/web TOKEN={SECRET}",
    f"annotate deploy/web example.com/password={SECRET} --overwrite",
    f"annotate deploy/nobody kubernetes.io/change-cause={SECRET}",
    f"patch deploy/web -p '{json.dumps({'spec': {'template': {'spec': ENV}}})}'",
    f"patch deploy/web --type=json -p '{json.dumps(REPLACE)}'",
    f"run once --image=a --env=A={SECRET} -- serve {SECRET}",
    f"create secret generic s --from-literal=k={SECRET}",
    f"create job once --image=a -- serve {SECRET}",
    "apply -f app.json",
]
SCHEDULER = {
    "clientConnection": {"kubeconfig": f"/{SECRET}"},
    "leaderElection": {"resourceName": SECRET},
    "extenders": [{"urlPrefix": f"https://me:{SECRET}@x", "tlsConfig": {"keyData": SECRET}}],
    "profiles": [{"pluginConfig": [{"name": "NodeVolumeLimits", "args": {"token": SECRET}}]}],
}
POLICY = {
    "apiVersion": "descheduler/v1alpha2",
    "kind": "DeschedulerPolicy",
    "metricsProviders": [{"prometheus": {"url": f"https://me:{SECRET}@x"}}],
    "profiles": [{"name": "p", "pluginConfig": [{"name": "Own", "args": {"token": SECRET}}]}],
}


def admissible(pod):
    del pod["spec"]["ephemeralContainers"]
    for key in "livenessProbe", "readinessProbe", "lifecycle":
        del pod["spec"]["initContainers"][0][key]
    return pod


def application():
    web = deployment("web", 2, spec={"template": admissible(leaky_template())})
    web["metadata"]["annotations"] = NOTES
    return [web, *(each for each in leaky_objects() if each["kind"] in ("Secret", "ConfigMap"))]


def dump():
    """What a server wrote, statuses and all."""
    machine, (pod, *_) = node("n1"), leaky_objects()
    machine["metadata"] |= BORN | {"annotations": NOTES}
    machine["status"]["conditions"] = [{"type": "Ready", "status": "True"}]
    pod["metadata"] |= BORN | {"managedFields": [{"manager": SECRET}]}
    pod["spec"]["nodeName"], pod["status"]["phase"] = "n1", "Running"
    others = [obj(kind, "a", annotations=NOTES) for kind in ("Namespace", "ServiceAccount")]
    return [
        machine,
        admissible(pod),
        *others,
        obj("Widget", "w", "example.com/v1", spec={"key": SECRET}),
    ]


def contents(path):
    """A file's bytes, and of a store also all that its blobs hold."""
    yield path.read_bytes()
    if path.suffix == ".db":
        with closing(sqlite3.connect(path)) as sql:
            for (table,) in sql.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
                for row in sql.execute(f"SELECT * FROM {table}"):
                    yield from (unpacked(cell) for cell in row if isinstance(cell, bytes))


def unpacked(blob):
    if blob.startswith(b"PAR1"):
        return pl.read_parquet(io.BytesIO(blob)).write_csv().encode()
    return zlib.decompress(blob)


def leaks(data):
    return re.findall(rb"(?s).{0,80}" + SECRET.encode(), data) if SECRET.encode() in data else []


@pytest.fixture
def scenario(cli):
    Path("in").mkdir()
    Path("in/app.json").write_text(json.dumps(application()))
    Path("in/dump.json").write_text(json.dumps(dump()))
    return {
        "until": "15m",
        "cluster": ["dump.json", "app.json"],
        "scheduler": SCHEDULER,
        "descheduler": {"policy": POLICY},
        "files": {"unused.json": application()},
        "timeline": [{"at": f"{n}m", "kubectl": text} for n, text in enumerate(COMMANDS, 1)],
        "variants": {"deployment/web:spec.template.spec.containers.0.args": [[f"{SECRET}2"]]},
    }


def test_no_secret_reaches_a_store_a_log_line_an_export_or_a_report(cli, scenario, monkeypatch):
    Path("in/s.json").write_text(json.dumps(scenario))
    stream = [{"type": "ADDED", "object": each} for each in dump()[:2]]
    Path("in/watch.json").write_text("\n".join(map(json.dumps, stream)))
    busy = [
        {"at": f"{n}m", "kubectl": f"scale deploy/web --replicas={n % 2 * 300}"}
        for n in range(11, 21)
    ]
    Path("in/busy.json").write_text(json.dumps(busy))
    for module, name in (runner, "BATCH"), (writer, "BLOCK_EVERY"), (writer, "SNAPSHOT_EVERY"):
        monkeypatch.setattr(module, name, 1)
    printed = []

    def call(*arguments):
        code, *streams = cli(*arguments)
        assert code == 0, streams
        printed.extend(streams)

    call("run", "in/s.json", "-v")
    with closing(sqlite3.connect("k8sim.db")) as reader:  # which keeps the -wal file there
        reader.execute("SELECT * FROM runs").fetchall()
        call("get", "pods,deploy,nodes,jobs,ns", "-o", "yaml")
        call("describe", "pods")
        call("events")
        call("why", "deploy/web")
        call("export", "events", "--out", "events.csv")
        call("report")
        call("fork", "--at", "11m", "--until=22m", "--kubectl", COMMANDS[0], "--steps=in/busy.json")
        call("study", "in/s.json", "--trials", "1", "--workers", "1")
        call("replay", "watch", "in/watch.json")
        for table in "snapshots", "event_blocks", "trial_inputs":
            assert reader.execute(f"SELECT count(*) FROM {table}").fetchone()[0]
        written = [path for path in Path().iterdir() if path.is_file()]
        assert Path("k8sim.db-wal") in written
        found = [leak for path in written for part in contents(path) for leak in leaks(part)]
    assert found + leaks("".join(printed).encode()) == []


@pytest.mark.parametrize(
    "mistake",
    [
        {"timeline": [{"at": 0, "kubectl": ["set", "env", "deploy/web", f"A={SECRET}", "--x"]}]},
        {"timeline": [{"at": 0, "kubectl": [f"set env deploy/web A={SECRET}", "cordon n1"]}]},
        {"timeline": [{"at": 0, "kubectl": f"cordon n1 --tokn={SECRET}"}]},
        {"timeline": [f"set env deploy/web A={SECRET}"]},
        {"cluster": [obj("Pod", "p", spec={"containers": [{"name": "a", "args": SECRET}]})]},
        {"cluster": [obj("Pod", "p", spec={"containers": [{"env": [f"A={SECRET}"]}]})]},
        {"cluster": ["broken.yaml"], "files": {"broken.yaml": f"data: {{k: {SECRET}: ["}},
        {"scheduler": {"extenders": f"https://me:{SECRET}@x"}},
    ],
)
def test_no_error_quotes_a_secret(cli, mistake):
    Path("scenario.yaml").write_text(json.dumps({"until": "1m"} | mistake))
    code, _, message = cli("run")
    assert code == 2
    assert SECRET not in message
    assert not Path("k8sim.db").exists()
