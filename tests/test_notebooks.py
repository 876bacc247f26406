"""Runs each notebook. `python -m tests.test_notebooks NAME...` saves them executed."""

import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

FOLDER = Path(__file__).parent.parent / "notebooks"
NOTEBOOKS = sorted(FOLDER.glob("*.ipynb"))


def executed(path):
    notebook = nbformat.read(path, as_version=4)
    resources = {"metadata": {"path": FOLDER}}
    return NotebookClient(notebook, timeout=300, record_timing=False, resources=resources).execute()


def pictures(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return sum("image/png" in output.get("data", {}) for output in outputs)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_is_saved_with_its_plots(path):
    assert pictures(nbformat.read(path, as_version=4)) >= pictures(executed(path)) > 0


if __name__ == "__main__":
    for name in sys.argv[1:]:
        target = FOLDER / Path(name).with_suffix(".ipynb").name
        nbformat.write(executed(target), target)
