"""reading/expected.txt is what real kubectl printed at the end of reading/scenario.yaml."""

import re
import shlex
from pathlib import Path

import pytest

import k8sim

FOLDER = Path(__file__).parent / "reading"
_PARTS = re.split(r"^\$ kubectl (.*)\n", (FOLDER / "expected.txt").read_text(), flags=re.M)
RECORDED = dict(zip(_PARTS[1::2], _PARTS[2::2], strict=True))

RANDOM = "[bcdfghjklmnpqrstvwxz2456789]"
CHANCE = {
    r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}": "UID",
    r"\w{3}, \d\d \w{3} \d{4} [\d:]{8} \+0000|\d{4}-\d\d-\d\dT[\d:]{8}Z": "TIME",
    rf"(?<=[-=]){RANDOM}{{8,10}}\b": "HASH",
    rf"(?<=-){RANDOM}{{5}}\b": "SUFFIX",
    r"(?<![=\w])(?<!for )(\d+m)?\d+s\b|(?<![=\w])2m\b": "AGE",
    r" \(x\d+ over AGE\)": "",
    r"(?<=\S) {2,}": "  ",
    r"^ {8,}": "    ",
    r"-{3,}": "---",
}
DIFFERENCES = {
    # Not simulated: addresses, identifiers, leases, heartbeats, annotations that nothing reads.
    r"^ *(IPs?|(Container|Image|Machine|Boot) ID|System UUID|Kube-Proxy Version):.*": "",
    r"^ *(Lease|HolderIdentity|AcquireTime|RenewTime|Operating System|Architecture):.*": "",
    r"^(Node:  \w+)/$": r"\1",
    r"LastHeartbeatTime  |TIME  (?=TIME)|^(  ---)+$": "",
    r"(node.alpha.kubernetes.io/ttl|deprecated.daemonset.template.generation): \d": "<none>",
    r".*WaitForFirstConsumer  PersistentVolumeClaim.*": "",
    # The stand-in kubelets record no Events, and give their conditions no reasons.
    r".*  (kubelet  .*|(Pulled|Created|Started|Killing|NodeReady|NodeNotSchedulable)  \w+/.*)": "",
    r"(?<=TIME  Kubelet).*": "",
    # Kubernetes links an eviction's Event to no pod's UID.
    r"^  Normal  TaintManagerEviction.*": "",
    r"\(combined from similar events\): ": "",
}


def masked(text):
    """Lines in no order, since names are random. Events count once, since retries are not made."""
    lines = [line.rstrip() for line in text.splitlines()]
    for pattern, mask in (CHANCE | DIFFERENCES).items():
        lines = [re.sub(pattern, mask, line) for line in lines]
    events = {line for line in lines if re.search("  (Normal|Warning)  ", line)}
    return sorted([*events, *(line for line in lines if line and line not in events)])


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    path = tmp_path_factory.mktemp("reading") / "run.db"
    k8sim.run(FOLDER / "scenario.yaml", seed=1, store=path)
    return path


@pytest.mark.parametrize("command", RECORDED)
def test_it_prints_what_kubectl_printed(cli, store, command):
    code, out, err = cli(*shlex.split(command), "--store", store)
    assert (code, err) == (0, "")
    assert masked(out) == masked(RECORDED[command])


@pytest.mark.parametrize(
    "command",
    [
        "get nodes -o wide -L topology.kubernetes.io/zone",
        "get priorityclasses --sort-by .value",
        "get pvc -o wide",
        "describe cronjob nightly",
        "describe deployment web",
    ],
)
def test_order_and_spacing_are_kubectls_too(cli, store, command):
    def layout(text):
        text = re.sub(r"\w{3}, .*|\b[\dm]+s\b *|\b2m\b *|web-\w+", "", text.split("Events:")[0])
        return [line.rstrip() for line in re.sub("AGE +", "AGE", text).splitlines()]

    assert layout(cli(*shlex.split(command), "--store", store)[1]) == layout(RECORDED[command])
