import json
import re

import pytest

from k8sim_events.errors import InputError
from k8sim_events.facts.run import StepFailed, StepStarted
from k8sim_events.objects.kinds import find_kind
from k8sim_events.views import as_json
from tests.kubectl import answers
from tests.kubectl.test_prepare import checked
from tests.support import events, play, state

ANSWERS = json.loads(answers.RECORDING.read_text())
KINDS = {find_kind(spelling).__name__ for spelling in answers.KINDS.split(",")}
OWN_WORDS = (
    "label deploy/web bad=-x",  # the API server's words, where kubectl checks first
    "taint nodes n1 a=-:PreferNoSchedule",
    "set env deploy/web HAND=2 --overwrite=false",  # the value is redacted
    "apply -f web-selector.json",  # several problems are one line, not a list
    'patch deploy web -p \'{"spec":{"template":{"spec":{"containers":[{"image"',
    "rollout status deploy/web --revision=1",  # how many Recreate skips depends on timing
    "patch deploy web --type=json",  # the API server does not say what is wrong
)


def is_refused(command):
    try:
        checked(command)
    except InputError:
        return True
    return False


@pytest.fixture(scope="module")
def ours():
    """For each command that passes `prepare`: its error, and what it changed."""
    commands = {n: a["command"] for n, a in enumerate(ANSWERS) if not is_refused(a["command"])}
    steps = [{"at": "1s", "steps": [], "keep-going": True}]
    for command in commands.values():
        steps[0]["steps"] += [{"kubectl": command}, {"sleep": "1s"}]
    run = play([], *steps, files=answers.FILES)
    errors = {event.subject: event.message for event in events(run, StepFailed)}
    started = {event.subject: event.time for event in events(run, StepStarted)}
    results, before = {}, {}
    for turn, number in enumerate(commands):
        cluster = state(run, f"{started[f'Step/1.{2 * turn + 2}'] + 900_000}us")
        records = [*cluster.pods.values(), *cluster.objects.values()]
        after = answers.digest(as_json(cluster, r) for r in records if r.kind in KINDS)
        results[number] = errors.get(f"Step/1.{2 * turn + 1}"), answers.changes(before, after)
        before = after
    return results


def gist(line):
    """Without generated names, and without the words that say who reports the error."""
    line = re.sub(r"agent-\w{5}", "agent", line)
    return re.sub(r"^Error from server \(\w+\): |^The \w+ ", "", line)


@pytest.mark.parametrize("number", range(len(ANSWERS)), ids=lambda n: ANSWERS[n]["command"][:50])
def test_a_command_does_and_says_what_kubectl_did(ours, number):
    real = ANSWERS[number]
    if number not in ours:
        assert real["error"] and not real["changed"]
        return
    error, changed = ours[number]
    assert changed == real["changed"]
    assert bool(error) == bool(real["error"])
    if error and not real["command"].startswith(OWN_WORDS):
        for line in error.splitlines():
            assert gist(line) in gist(real["error"])


def test_the_recording_is_of_the_commands_as_they_stand():
    assert [answer["command"] for answer in ANSWERS] == answers.COMMANDS
