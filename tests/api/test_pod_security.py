import json
import re

from k8sim.api import Refused
from tests.api import pod_security_answers as real
from tests.support import deployment, node, notices, obj, play, pod, pods


def gist(message):
    """The rules that are broken, without the details in brackets."""
    return message and re.sub(r" \([^)]*\)|(?<=AppArmor profile)s", "", message)


def test_a_standard_refuses_the_pods_that_the_real_server_refused_by_the_same_rules(server):
    def answer(manifest):
        try:
            server.create(manifest)
        except Refused as refusal:
            return gist(refusal.message)
        return None

    for namespace in real.NAMESPACES:
        server.create(namespace)
    answers = json.loads(real.RECORDING.read_text())
    ours = {key: answer(manifest) for key, manifest in real.requests()}
    assert ours == {key: gist(message) for key, message in answers.items()}


def test_pods_outlive_a_stricter_standard_but_are_not_replaced():
    run = play(
        [node("n1"), deployment("web", 2)],
        ("1m", f"label namespace default {real.ENFORCE}=restricted"),
        ("2m", "delete pods --all"),
    )
    assert (len(pods(run, "90s")), len(pods(run))) == (2, 0)
    assert "Pod Security refuses pods in the namespace default" in notices(run)


def test_an_apparmor_profile_is_read_though_its_containers_name_looks_secret():
    web = pod("web", namespace="shop")
    web["spec"]["containers"][0]["name"] = "auth"
    profile = {"container.apparmor.security.beta.kubernetes.io/auth": "runtime/default"}
    web["metadata"]["annotations"] |= profile
    shop = obj("Namespace", "shop", labels={"pod-security.kubernetes.io/enforce": "baseline"})
    assert [each.serving for each in pods(play([node("n1"), shop, web]))] == [True]
