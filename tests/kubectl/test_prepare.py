import json
import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from k8sim.kubectl import prepare
from k8sim.kubectl.client import COMMANDS
from k8sim.manifests import Bundle
from k8sim_events.errors import InputError
from k8sim_events.objects.redaction import redact_text
from tests.kubectl import answers
from tests.support import deployment, node, play, state

SECRET = "hunter2"


def checked(text):
    return prepare(text, lambda path, recursive: Bundle())


def container_patch(**fields):
    body = {"spec": {"template": {"spec": {"containers": [{"name": "main", **fields}]}}}}
    return f"patch deploy web -p {shlex.quote(json.dumps(body))}"


@pytest.mark.parametrize(
    "text",
    [
        "scale deployment web --replicas=3 -n shop",
        "kubectl scale deploy/web --replicas 3 -nshop",
        "-n shop scale deployments.apps web --replicas=3",
        "--namespace=shop --context prod scale --replicas=3 Deployment.v1.apps/web -o name",
        "scale deploy --all --replicas=1 --replicas=3 -n=shop",
        "scale deploy --all=true \\\n  --replicas=3 --namespace shop --dry-run=none",
        "scale deploy -l 'tier in (front)' --replicas=3 -n shop",
        "scale deploy,sts -ltier=front --replicas=3 -n shop",
    ],
)
def test_every_spelling_means_the_same(text):
    web = deployment("web", namespace="shop")
    web["metadata"]["labels"] = {"tier": "front"}
    run = play([node("n1"), web], ("1s", text))
    assert state(run).objects["Deployment/shop/web"].spec.replicas == 3


def test_each_file_is_read():
    asked = []
    prepare("apply -Rf apps -f a.yaml,b.yaml", lambda *file: asked.append(file))
    prepare("delete -f a.yaml", lambda *file: asked.append(file))
    assert asked == [("apps", True), ("a.yaml", True), ("b.yaml", True), ("a.yaml", False)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "there is no command"),
        ("drian n1", "did you mean drain"),
        ("drain n1 --ignore-daemonset", "did you mean --ignore-daemonsets"),
        ("drain n1 --timeout", "--timeout needs a value"),
        ("drain n1 --timeout=30", "--timeout: '30' is not a duration"),
        ("drain n1 --force=maybe", "--force: write true or false"),
        ("drain pod/web", "takes a Node, not a Pod"),
        ("drain n1 && uncordon n1", "one command a step"),
        ("get pods", "k8sim get"),
        ("rollout restrat deploy/web", "did you mean restart"),
        ("create ingress web", "write the object in a file"),
        ("apply -k overlays/prod", "kubectl kustomize"),
        ("apply -f app.yaml --prune", "not simulated"),
        ("apply -f https://example.com/app.yaml", "save the manifest"),
        ("delete pods", "add a name, -l or --all"),
        ("delete deploymnet web", "did you mean deployments"),
        ("delete pod web -l app=web", "a name cannot be given together"),
        ("delete pod web --force --grace-period=5", "cannot be specified together"),
        ("delete pods --field-selector spec.node=n1", "field label not supported"),
        ("scale deploy/web", "--replicas=COUNT"),
        ("taint node n1 a=b:NoShedule", "did you mean NoSchedule"),
        ("set resources deploy/web --limits=cpu=lots", "not a quantity"),
        ("wait pod/web --for=ready", "condition=NAME"),
        ("patch deploy web -p '{spec: {replica: 3}}'", "did you mean 'replicas'"),
        (container_patch(livenessProbe={"httpGet": {"periodSeconds": 5}}), "httpGet.periodSeconds"),
        ("patch deploy web -p '[]'", "--type=json"),
        ("label node n1 " + "a" * 70_000, "apply a file instead"),
    ],
    ids=lambda text: text[:40],
)
def test_a_mistake_is_refused_with_its_fix(text, message):
    with pytest.raises(InputError, match=message):
        checked(text)


def test_the_node_of_a_loop_may_stand_in_a_selector():
    text = "delete pods -A -l host=$node --field-selector spec.nodeName=$node"
    assert checked(text) == text
    assert "$node" in checked(f"drain $node --token={SECRET}")


@pytest.mark.parametrize(
    "text",
    [
        f"set env deploy/web PASSWORD={SECRET}",
        f"set env deploy/web -e PASSWORD={SECRET}",
        f"set env deploy/web -ePASSWORD={SECRET}",
        f"set env deploy/web -- PASSWORD={SECRET}",
        f"create secret generic db --from-literal=password={SECRET}",
        f"create secret docker-registry hub --docker-password {SECRET}",
        f"create cm db --from-literal url={SECRET}",
        f"run db --image=db --env=PASSWORD={SECRET}",
        f"run db --image=db --annotations=api-token={SECRET}",
        f"run db --image=db {SECRET}",
        f"create job once --image=db -- login -p {SECRET}",
        f"annotate deploy web db-password={SECRET}",
        f"--token {SECRET} cordon n1",
        f"cordon n1 --server=https://admin:{SECRET}@example.com",
        f"wait pod/db --for=jsonpath={{.spec.containers[0].env[0].value}}={SECRET}",
        f"patch secret db -p '{{stringData: {{password: {SECRET}}}}}'",
        f"patch databases.example.com db --type=merge -p '{{spec: {{login: {SECRET}}}}}'",
        f"patch deploy web -p '{{metadata: {{annotations: {{token: {SECRET}}}}}}}'",
        "patch deploy web --type=json -p '[{op: add, "
        f"path: /spec/template/spec/containers/0/env/0/value, value: {SECRET}}}]'",
        container_patch(env=[{"name": "PASSWORD", "value": SECRET}]),
        container_patch(args=["--password", SECRET]),
        container_patch(lifecycle={"preStop": {"exec": {"command": [f"bye {SECRET}; sleep 5"]}}}),
    ],
)
def test_a_secret_does_not_survive(text):
    safe = checked(text)
    assert SECRET not in safe
    assert checked(safe) == safe


@pytest.mark.parametrize(
    "text",
    [
        f"set env deploy/web 'PASSWORD={SECRET}",
        f"set env deploy/web PASSWORD=my {SECRET}",
        f"set env deploy/web -e {SECRET}",
        f"set env PASSWORD={SECRET}",
        f"set PASSWORD={SECRET}",
        f"set env deploy/web A=1 --pasword={SECRET}",
        f"set env deploy/web A=1 -p{SECRET}",
        f"set env deploy/web A=1 -R{SECRET}",
        f"create secret generic db --from-literal={SECRET}",
        f"create secret generic db password={SECRET}",
        f"create secret generic db --from-literal password {SECRET}",
        f"patch deploy web -p '{{spec: {SECRET}'",
        f"patch deploy web -p '{{spec:{SECRET}}}'",
        container_patch(envs=[{"name": "PASSWORD", "value": SECRET}]),
        container_patch(env={"PASSWORD": SECRET}),
        container_patch(env=[f"PASSWORD={SECRET}"]),
    ],
)
def test_a_secret_does_not_show_in_an_error(text):
    with pytest.raises(InputError) as error:
        checked(text)
    assert SECRET not in str(error.value)


def test_a_value_gets_the_digest_that_it_gets_in_a_manifest():
    assert redact_text(SECRET) in checked(f"set env deploy/web PASSWORD={SECRET}")
    web = deployment("web")
    variable = {"name": "PASSWORD", "value": SECRET}
    web["spec"]["template"]["spec"]["containers"][0]["env"] = [variable]
    steps = ("1s", f"set env deploy/web PASSWORD={SECRET}"), ("2s", container_patch(env=[variable]))
    objects = state(play([node("n1"), web], *steps)).objects
    assert sum(ref.startswith("ReplicaSet/") for ref in objects) == 1


_REAL = [shlex.split(command) for command in answers.COMMANDS]
_WORDS = st.sampled_from(sorted({"--", "-", "=", "", *(w for words in _REAL for w in words)}))
_NOISE = st.text("-=/,:.*{}[]()'\"\\$!? \nafnp01é", max_size=8) | st.text(max_size=4)
_KEYS = st.sampled_from(["spec", "metadata", "annotations", "labels", "$patch", "0", "op", "path"])
_JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["add", "/spec", "/~", "x"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_KEYS, inner, max_size=3),
)


@st.composite
def garbled(draw):
    words = list(draw(st.sampled_from(_REAL) | st.sampled_from(list(COMMANDS)).map(str.split)))
    for _ in range(draw(st.integers(0, 3))):
        place = draw(st.integers(0, len(words)))
        old = "".join(words[place : place + 1])
        flag = old.partition("=")[0] + "="
        new = draw(_WORDS | _NOISE | _NOISE.map(old.__add__) | _NOISE.map(flag.__add__))
        words[place : place + draw(st.integers(0, 1))] = [new]
    return shlex.join(words)


_PATCHES = st.builds(
    lambda form, body: f"patch deploy web --type={form} -p {shlex.quote(json.dumps(body))}",
    st.sampled_from(["json", "merge", "strategic"]),
    _JSON,
)
TEXTS = garbled() | garbled().filter(bool) | _PATCHES | _NOISE


@settings(max_examples=500)
@given(TEXTS)
def test_any_text_is_prepared_for_good_or_refused(text):
    try:
        safe = checked(text)
    except InputError:
        return
    assert checked(safe) == safe
