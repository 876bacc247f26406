import json
from copy import deepcopy

import msgspec
import pytest

from k8sim.manifests import decode_manifest, parse_bundle
from k8sim_events.objects.redaction import redact, redact_json
from k8sim_events.objects.workloads import template_of
from tests.kubectl.test_prepare import checked
from tests.support import deployment, obj, pod, template

SECRET = "hunter2"


def leaky_template():
    made = template("web")
    run = {"exec": {"command": ["check", SECRET]}}
    headers = [{"name": "A", "value": SECRET}]
    get = {"httpGet": {"port": 80, "path": f"/up?t={SECRET}", "httpHeaders": headers}}
    container = made["spec"]["containers"][0] | {
        "command": ["serve", SECRET],
        "args": [f"--password={SECRET}"],
        "env": [{"name": "PASSWORD", "value": SECRET}],
        "livenessProbe": run,
        "readinessProbe": get,
        "lifecycle": {"postStart": get, "preStop": {"exec": {"command": [f"sleep 3; x {SECRET}"]}}},
    }
    made["metadata"]["annotations"] |= {
        "kubectl.kubernetes.io/last-applied-configuration": SECRET,
        "kubernetes.io/change-cause": SECRET,
        "example.com/api-key": SECRET,
        "example.com/config": json.dumps({"a": SECRET}),
        "example.com/database": f"postgres://me:{SECRET}@db",
        "example.com/essay": SECRET * 20,
    }
    made["spec"] = {
        "containers": [container],
        "initContainers": [container | {"name": "init"}],
        "ephemeralContainers": [container],
        "volumes": [
            {"name": "a", "csi": {"driver": "d", "volumeAttributes": {"k": SECRET}}},
            {"name": "b", "flexVolume": {"driver": "d", "options": {"k": SECRET}}},
            {"name": "c", "gitRepo": {"repository": f"https://{SECRET}@git"}},
        ],
    }
    return made


def leaky_objects():
    made = leaky_template()
    ended = {"terminated": {"exitCode": 1, "message": SECRET}}
    status = {"containerStatuses": [{"name": "main", "state": ended, "lastState": ended}]}
    job = {"template": made}
    return [
        obj("Pod", "p", **made["metadata"], spec=made["spec"], status=status),
        deployment("web", spec={"template": made}),
        obj("Job", "j", "batch/v1", spec=job),
        obj("CronJob", "c", "batch/v1", spec={"schedule": "@daily", "jobTemplate": {"spec": job}}),
        obj("ControllerRevision", "r", "apps/v1", revision=1, data={"spec": {"template": made}}),
        obj("ControllerRevision", "odd", "apps/v1", revision=1, data={"anything": [SECRET]}),
        obj("StorageClass", "s", "storage.k8s.io/v1", provisioner="p", parameters={"k": SECRET}),
        obj("PersistentVolume", "v", spec={"csi": {"volumeAttributes": {"k": SECRET}}}),
        obj("Secret", "s", stringData={"k": SECRET}),
        obj("ConfigMap", "m", data={"k": SECRET}),
    ]


def test_no_secret_is_left_in_a_bundle():
    bundle = parse_bundle(json.dumps(leaky_objects()), "f")
    assert len(bundle.documents) == 8
    assert SECRET.encode() not in msgspec.json.encode(bundle)


def test_redacting_twice_changes_nothing():
    for document in parse_bundle(json.dumps(leaky_objects()), "f").documents:
        assert redact(deepcopy(document.manifest)) == document.manifest


def test_a_changed_secret_still_changes_the_template():
    text = json.dumps(deployment("web", spec={"template": leaky_template()}))
    same, again, changed = (
        decode_manifest(json.loads(each), "f") for each in (text, text, text.replace(SECRET, "x"))
    )
    assert same.spec.template == again.spec.template
    assert same.spec.template.spec.containers[0].env != changed.spec.template.spec.containers[0].env


def test_a_revision_still_equals_its_owners_template():
    documents = parse_bundle(json.dumps(leaky_objects()), "f").documents
    assert template_of(documents[4].manifest) == documents[1].manifest.spec.template


def test_a_patch_gets_the_digests_that_a_manifest_gets():
    web = deployment("web", spec={"template": leaky_template()})
    patched = redact_json(web)
    assert SECRET not in json.dumps(patched)
    assert decode_manifest(patched, "f") == decode_manifest(web, "f")
    pointer = ["spec", "containers", "0", "args", "-"]
    assert redact_json(f"--password={SECRET}", pointer) in json.dumps(patched)


def test_plain_annotations_and_those_that_rules_read_are_kept():
    kept = {
        "sim/usage": "cpu=100m,memory=1Gi",
        "controller.kubernetes.io/pod-deletion-cost": "-5",
        "kubectl.kubernetes.io/restartedAt": "2026-01-01T00:00:00Z",
        "storageclass.kubernetes.io/is-default-class": "true",
        "team": "check-out",
    }
    assert decode_manifest(obj("Pod", "p", annotations=kept), "f").annotations == kept


@pytest.mark.parametrize(
    ("command", "seconds"),
    [
        (["sleep", "10"], "10"),
        (["/bin/sleep", "1m"], "60"),
        (["sh", "-c", "drain --key k && sleep 10; nginx -s quit; sleep 2.5"], "12.5"),
        (["sh", "-c", "nosleep 10"], None),
    ],
)
def test_a_hooks_sleep_stays_readable(command, seconds):
    made = pod("p")
    made["spec"]["containers"][0]["lifecycle"] = {"preStop": {"exec": {"command": command}}}
    kept = decode_manifest(made, "f").spec.containers[0].lifecycle.pre_stop.exec.command
    readable = [word for word in kept if not word.startswith("redacted-")]
    assert readable == (["sleep", seconds] if seconds else [])


def test_a_digest_is_kept_only_where_something_compares_it():
    notes = {"example.com/token": SECRET}
    web = deployment("web")
    web["metadata"]["annotations"] = notes
    crashed = pod("p") | {
        "status": {
            "containerStatuses": [{"name": "main", "state": {"terminated": {"message": SECRET}}}]
        }
    }
    foreign = obj("ControllerRevision", "r", "apps/v1", revision=1, data={"key": SECRET})
    objects = [web, crashed, foreign, obj("Namespace", "n", annotations=notes)]
    steps = [
        f"create secret generic s --from-literal=k={SECRET} --token={SECRET}",
        f"create secret docker-registry s --docker-password={SECRET}",
        f"patch secret s -p '{{stringData: {{k: {SECRET}}}}}'",
        f"annotate deploy/web example.com/token={SECRET}",
        f"patch deploy/web -p '{json.dumps({'metadata': {'annotations': notes}})}'",
    ]

    def stored(secret):
        bundle = parse_bundle(json.dumps(objects).replace(SECRET, secret), "f")
        return bundle, [checked(step.replace(SECRET, secret)) for step in steps]

    assert stored("hunter2") == stored("letmein")
