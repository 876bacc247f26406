"""Each file holds what the real scheduler made of 25 pods on a random cluster."""

import pytest

from tests.conformance.reference import check

RECORDINGS = check.decision_files()


@pytest.mark.parametrize(
    "recording", RECORDINGS, ids=lambda path: f"{path.parent.name}/{path.name}"
)
def test_the_scheduler_decides_as_the_real_one_did(recording, cli, tmp_path, monkeypatch):
    def in_process(_, *arguments):
        code, out, err = cli(*arguments)
        assert code == 0, err
        return out

    monkeypatch.setattr(check, "run", in_process)
    verdicts = dict(check.decisions([], recording, tmp_path))
    assert verdicts
    assert {name: problem for name, problem in verdicts.items() if problem} == {}
