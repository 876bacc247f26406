import os
import sys
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

import pytest
from hypothesis import HealthCheck, settings

from tests import postgres

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


class AbsentCel(ModuleType):
    """Skips whichever test comes to evaluate a device selector."""

    @property
    def cel(self):
        pytest.skip("no CEL runtime is published for this Python", allow_module_level=True)


if sys.version_info >= (3, 15) and not find_spec("cel_expr_python"):
    sys.modules["cel_expr_python"] = AbsentCel("cel_expr_python")


@pytest.fixture(scope="session")
def shared_data():
    """Public traces, manifests and dumps, which this repository does not hold."""
    folder = Path(os.environ.get("K8SIM_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("set K8SIM_DATA to the folder of public data")
    return folder


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs `k8sim ARGS...` in this process, in an empty folder: (exit code, stdout, stderr)."""
    from k8sim.cli.app import main

    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        try:
            main([str(argument) for argument in arguments])
            code = 0
        except SystemExit as stop:
            code = stop.code or 0
        return (code, *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def postgres_server():
    with postgres.server() as url:
        yield url


@pytest.fixture
def postgres_url(postgres_server):
    """The URL of a new, empty database on a real PostgreSQL server."""
    return postgres.new_database(postgres_server)
