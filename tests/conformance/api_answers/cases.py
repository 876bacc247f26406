"""Bad and borderline requests. Each has a namespace to itself, unless it names one."""

from k8sim_events.objects.kinds import KINDS
from tests.support import obj

CASES = []
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
WEB = {"matchLabels": {"app": "web"}}


def merged(target, patch):
    """A JSON merge patch."""
    if not isinstance(patch, dict):
        return patch
    target = target if isinstance(target, dict) else {}
    whole = target | {key: merged(target.get(key), value) for key, value in patch.items()}
    return {key: value for key, value in whole.items() if value is not None}


def case(name, *objects, patch=None):
    """Create the last of `objects` after the others, or create them all and patch the last."""
    namespace = {"metadata": {"namespace": name}}
    *given, last = (merged(namespace, o) if KINDS[o["kind"]].namespaced else o for o in objects)
    given = [obj("Namespace", name), *given]
    request = {"given": [*given, last], "patch": patch} if patch else {"create": last}
    CASES.append({"name": name, "given": given} | request)


def container(name="main", requests=None, limits=None, **fields):
    resources = {"requests": requests, "limits": limits}
    return merged({"name": name, "image": "web:1"}, {"resources": resources, **fields})


def pod(*containers, name="web", metadata=None, **spec):
    spec = {"containers": list(containers) or [container()], **spec}
    return merged(obj("Pod", name, labels={"app": "web"}, spec=spec), {"metadata": metadata or {}})


def template(**spec):
    return {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [container()], **spec}}


def workload(kind, name="web", **spec):
    return obj(kind, name, "apps/v1", spec={"selector": WEB, "template": template(), **spec})


def job(**spec):
    return obj("Job", "web", "batch/v1", spec={"template": template(restartPolicy="Never"), **spec})


def cron(schedule, name="web", **spec):
    spec = {"schedule": schedule, "jobTemplate": {"spec": job()["spec"]}, "suspend": True, **spec}
    return obj("CronJob", name, "batch/v1", spec=spec)


def budget(**spec):
    return obj("PodDisruptionBudget", "web", "policy/v1", spec={"selector": WEB, **spec})


def priority(name, value, **fields):
    return obj("PriorityClass", name, "scheduling.k8s.io/v1", value=value, **fields)


def runtime(name, **fields):
    return obj("RuntimeClass", name, "node.k8s.io/v1", handler="kata", **fields)


def quota(hard, **spec):
    return obj("ResourceQuota", "team", spec={"hard": hard, **spec})


def limits(*items):
    return obj("LimitRange", "bounds", spec={"limits": list(items)})


def claim(size="1Gi", name="data", **spec):
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}, **spec}
    return obj("PersistentVolumeClaim", name, spec=spec)


def storage_class(name, default="false"):
    marks = {"storageclass.kubernetes.io/is-default-class": default}
    return obj("StorageClass", name, "storage.k8s.io/v1", annotations=marks, provisioner="x.io/d")


def service(name="web", **spec):
    return obj("Service", name, spec={"ports": [{"port": 80}], **spec})


def rule(key, operator, *values):
    return {"key": key, "operator": operator, "values": list(values)}


def on_nodes(*terms):
    return {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": list(terms)}}}


def apart(**term):
    return {"podAntiAffinity": {REQUIRED: [{"topologyKey": "zone", "labelSelector": WEB, **term}]}}


def spread(**fields):
    usual = {"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule"}
    return usual | {"labelSelector": WEB} | fields


def rolling(**fields):
    return {"rollingUpdate": fields}


# Defaults
ELABORATE = {
    "serviceAccount": "web",
    "hostNetwork": True,
    "imagePullSecrets": [],
    "initContainers": [container("init", image="registry:5000/init", limits={"cpu": 0.5})],
    "containers": [
        container(
            image="web:latest",
            requests={"cpu": "1000m", "memory": "1.5Gi"},
            limits={"memory": "2048Mi", "ephemeral-storage": 1000000000},
            ports=[{"containerPort": 80}],
            env=[
                {"name": "NODE", "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}},
                {"name": "CPU", "valueFrom": {"resourceFieldRef": {"resource": "limits.cpu"}}},
            ],
            readinessProbe={"httpGet": {"port": 80}, "periodSeconds": 0},
            livenessProbe={"grpc": {"port": 81}},
            lifecycle={"preStop": {"httpGet": {"port": 80, "path": ""}}},
            volumeMounts=[{"name": "bare", "mountPath": "/a", "readOnly": False, "subPath": ""}],
            securityContext={"capabilities": {"add": [], "drop": ["ALL"]}, "privileged": False},
        ),
        container("pinned", image=f"web@sha256:{'a' * 64}"),
    ],
    "volumes": [
        {"name": "bare"},
        {"name": "scratch", "emptyDir": {"sizeLimit": "1024Mi", "medium": ""}},
        {"name": "host", "hostPath": {"path": "/var"}},
        {"name": "secret", "secret": {"secretName": "s"}},
        {"name": "config", "configMap": {"name": "c", "optional": False}},
        {"name": "token", "projected": {"sources": [{"serviceAccountToken": {"path": "t"}}]}},
        {"name": "disk", "ephemeral": {"volumeClaimTemplate": {"spec": claim()["spec"]}}},
    ],
}
case("defaults-pod", pod(**ELABORATE))
case("defaults-deployment", workload("Deployment", template=template(**ELABORATE), replicas=0))
case("defaults-daemon-set", workload("DaemonSet"))
case(
    "defaults-stateful-set",
    workload(
        "StatefulSet",
        template=template(containers=[container(volumeMounts=[{"name": "d", "mountPath": "/"}])]),
        volumeClaimTemplates=[{"metadata": {"name": "d"}, "spec": claim("1024Mi")["spec"]}],
        updateStrategy=rolling(maxUnavailable=2),
    ),
)
case("defaults-job", job(suspend=True))
case("defaults-work-queue", job(parallelism=3))
case("defaults-per-index", job(completionMode="Indexed", completions=2, backoffLimitPerIndex=1))
case("defaults-cron-job", cron("@hourly", timeZone="Europe/Oslo"))
case("defaults-limit-range", limits({"type": "Container", "max": {"cpu": 2}, "min": {"memory": 1}}))
case("defaults-node", obj("Node", "n1", status={"capacity": {"cpu": 4, "memory": "16384Mi"}}))
case(
    "defaults-pod-level",
    pod(container(requests={"cpu": "1"}), resources={"limits": {"cpu": 2, "memory": "1Gi"}}),
)
case("defaults-rounding", pod(container(requests={"memory": "0.5Ki", "cpu": "0.0001"})))
case("defaults-negative-grace", pod(terminationGracePeriodSeconds=-5))

# Names and labels
case("name-upper-case", pod(name="Web_1"))
case("name-long", pod(name="a" * 254))
case("name-long-and-bad", service("a_" * 32 + "a"))
case("name-none", pod(name=""))
case("name-service-digit", service("1st"))
case("name-stateful-set-dot", workload("StatefulSet", "a.b"))
case("name-namespace", obj("Namespace", "Shop"))
case("name-budget-colon", merged(budget(), {"metadata": {"name": "Web:1"}}))
case("name-taken", pod(), pod())
case("name-taken-in-group", budget(), budget())
case("namespace-missing", pod(metadata={"namespace": "nowhere"}))
case("label-value", pod(metadata={"labels": {"owner": "two words"}}))
case("label-long", pod(metadata={"labels": {"commit": "a" * 64}}))
case("label-key", pod(metadata={"labels": {"a/b/c": "x"}}))
case("label-prefix", pod(metadata={"labels": {"Team.io/": "x"}}))
case("annotation-key", pod(metadata={"annotations": {"two words": "x", "Team.io/a": "any thing"}}))
case(
    "owner-without-uid",
    pod(metadata={"ownerReferences": [{"apiVersion": "v1", "kind": "Pod", "name": "a"}]}),
)

# Pods
case("no-containers", pod(containers=[]))
case("no-image", pod(container(image=None)))
case("twin-containers", pod(container(), initContainers=[container()]))
case("request-above-limit", pod(container(requests={"cpu": 2}, limits={"cpu": "1500m"})))
case("request-negative", pod(container(requests={"memory": "-1Gi"})))
case("resource-unknown", pod(container(requests={"gpu": 1})))
case("gpu-without-limit", pod(container(requests={"x.io/gpu": 1})))
case("gpu-unequal", pod(container(requests={"x.io/gpu": 1}, limits={"x.io/gpu": 2})))
case("gpu-fraction", pod(container(limits={"x.io/gpu": 0.5})))
case("huge-pages-alone", pod(container(limits={"hugepages-2Mi": "4Mi"})))
case("pod-level-short", pod(container(requests={"cpu": 2}), resources={"requests": {"cpu": 1}}))
case(
    "pod-level-limit",
    pod(container(requests={"cpu": 1}, limits={"cpu": 3}), resources={"limits": {"cpu": 2}}),
)
case("pod-level-storage", pod(resources={"requests": {"ephemeral-storage": "1Gi"}}))
case("restart-policy", pod(restartPolicy="Sometimes"))
case("restart-policy-of-container", pod(container(restartPolicy="Never")))
case("restart-policy-of-init", pod(initContainers=[container("init", restartPolicy="Never")]))
case("pull-policy", pod(container(imagePullPolicy="always")))
case("deadline-zero", pod(activeDeadlineSeconds=0))
case("port-range", pod(container(ports=[{"containerPort": 70000, "protocol": "HTTP"}])))
case("port-name", pod(container(ports=[{"containerPort": 80, "name": "prometheus-metrics"}])))
case(
    "host-port-twice", pod(container(ports=[{"containerPort": p, "hostPort": 80} for p in (1, 2)]))
)
case(
    "host-network-port",
    pod(container(ports=[{"containerPort": 80, "hostPort": 81}]), hostNetwork=True),
)
case("mount-unknown", pod(container(volumeMounts=[{"name": "data", "mountPath": "/data"}])))
case("probe-empty", pod(container(readinessProbe={"initialDelaySeconds": -1})))
case(
    "probe-successes",
    pod(container(livenessProbe={"tcpSocket": {"port": 1}, "successThreshold": 2})),
)
case(
    "probe-on-init",
    pod(initContainers=[container("init", readinessProbe={"tcpSocket": {"port": 1}})]),
)
case("gated-and-bound", pod(nodeName="n1", schedulingGates=[{"name": "wait"}]))
case("toleration-no-key", pod(tolerations=[{"value": "x"}]))
case("toleration-exists-value", pod(tolerations=[{"key": "a", "operator": "Exists", "value": "x"}]))
case(
    "toleration-seconds",
    pod(tolerations=[{"key": "a", "effect": "NoSchedule", "tolerationSeconds": 5}]),
)
case("toleration-of-all", pod(tolerations=[{"operator": "Exists"}]))
case("affinity-no-terms", pod(affinity=on_nodes()))
case("affinity-empty-term", pod(affinity=on_nodes({})))
case(
    "affinity-operands",
    pod(
        affinity=on_nodes(
            {
                "matchExpressions": [
                    rule("a", "In"),
                    rule("b", "Exists", "x"),
                    rule("c", "Gt", "1", "2"),
                ]
            }
        )
    ),
)
case("affinity-gt-word", pod(affinity=on_nodes({"matchExpressions": [rule("a", "Gt", "ten")]})))
case("affinity-value", pod(affinity=on_nodes({"matchExpressions": [rule("a", "In", "x y")]})))
case("affinity-field", pod(affinity=on_nodes({"matchFields": [rule("spec.x", "In", "a", "b")]})))
case(
    "affinity-weight",
    pod(affinity={"nodeAffinity": {PREFERRED: [{"weight": 101, "preference": {}}]}}),
)
case("affinity-no-key", pod(affinity=apart(topologyKey="")))
case(
    "affinity-gt-pods",
    pod(affinity=apart(labelSelector={"matchExpressions": [rule("a", "Gt", "1")]})),
)
case(
    "label-keys-merged",
    pod(
        affinity=apart(matchLabelKeys=["rev", "absent"], mismatchLabelKeys=["team"]),
        topologySpreadConstraints=[spread(matchLabelKeys=["rev"])],
        metadata={"labels": {"rev": "1", "team": "a"}},
    ),
)
case("label-keys-in-selector", pod(affinity=apart(matchLabelKeys=["app"])))
case(
    "label-keys-in-spread-selector", pod(topologySpreadConstraints=[spread(matchLabelKeys=["app"])])
)
case(
    "label-keys-in-template",
    workload(
        "Deployment",
        replicas=0,
        template=template(topologySpreadConstraints=[spread(matchLabelKeys=["app"])]),
    ),
)
case("label-keys-both-ways", pod(affinity=apart(matchLabelKeys=["a"], mismatchLabelKeys=["a"])))
case("label-keys-no-selector", pod(affinity=apart(matchLabelKeys=["a"], labelSelector=None)))
case("spread-skew", pod(topologySpreadConstraints=[spread(maxSkew=0)]))
case("spread-twice", pod(topologySpreadConstraints=[spread(), spread(maxSkew=2)]))
case(
    "spread-soft-domains",
    pod(topologySpreadConstraints=[spread(whenUnsatisfiable="ScheduleAnyway", minDomains=2)]),
)

# Workloads
for kind in ("Deployment", "ReplicaSet", "StatefulSet", "DaemonSet"):
    case(f"mismatch-{kind.lower()}", workload(kind, selector={"matchLabels": {"app": "db"}}))
    case(f"select-all-{kind.lower()}", workload(kind, selector={}))
    case(
        f"ending-{kind.lower()}",
        workload(kind, template=template(restartPolicy="Never", activeDeadlineSeconds=5)),
    )
case("replicas-negative", workload("Deployment", replicas=-1))
case(
    "template-above-limit",
    workload(
        "Deployment",
        template=template(
            containers=[container(requests={"memory": "2Gi"}, limits={"memory": "1Gi"})]
        ),
    ),
)
case("strategy-stuck", workload("Deployment", strategy=rolling(maxSurge="0%", maxUnavailable=0)))
case(
    "strategy-percent",
    workload("Deployment", strategy=rolling(maxSurge="200%", maxUnavailable="101%")),
)
case("strategy-text", workload("Deployment", strategy=rolling(maxSurge="1")))
case(
    "strategy-recreate", workload("Deployment", strategy={"type": "Recreate"} | rolling(maxSurge=1))
)
case("deadline-short", workload("Deployment", minReadySeconds=600))
case("daemon-surge-and-unavailable", workload("DaemonSet", updateStrategy=rolling(maxSurge=1)))
case("daemon-stuck", workload("DaemonSet", updateStrategy=rolling(maxUnavailable=0)))
case("partition-negative", workload("StatefulSet", updateStrategy=rolling(partition=-1)))
case(
    "partition-on-delete",
    workload("StatefulSet", updateStrategy={"type": "OnDelete"} | rolling(partition=1)),
)
case("job-restarts-always", job(template=template()))
case("job-selector", job(selector=WEB))
case("job-manual-selector", job(selector=WEB, manualSelector=True))
case("job-indexed-endless", job(completionMode="Indexed", parallelism=2))
case("job-per-index", job(backoffLimitPerIndex=1))
case(
    "job-success-indexes",
    job(
        completionMode="Indexed",
        completions=3,
        successPolicy={"rules": [{"succeededIndexes": "0,2-3"}]},
    ),
)
case(
    "job-exit-zero",
    job(
        podFailurePolicy={
            "rules": [{"action": "Ignore", "onExitCodes": {"operator": "In", "values": [1, 0]}}]
        }
    ),
)
case("job-rule-empty", job(podFailurePolicy={"rules": [{"action": "FailIndex"}]}))
case("job-long-name", merged(job(), {"metadata": {"name": "a" * 64}}))
case("cron-fields", cron("* * * *"))
case("cron-zone-inside", cron("TZ=UTC 0 * * * *"))
case("cron-zone", cron("0 * * * *", timeZone="Mars/Olympus"))
case("cron-never", cron("0 0 30 2 *"))
case("cron-long-name", cron("@daily", "a" * 53))

# Policy, nodes and storage
case("budget-both", budget(minAvailable=1, maxUnavailable=1))
case("budget-percent", budget(minAvailable="110%"))
case("budget-text", budget(maxUnavailable="1"))
case("priority-high", priority("high", 1_000_000_001))
case("priority-reserved", priority("system-mine", 1))
case(
    "priority-two-defaults",
    priority("a", 1, globalDefault=True),
    priority("b", 2, globalDefault=True),
)
case("priority-default", priority("usual", 7, globalDefault=True, preemptionPolicy="Never"), pod())
case("priority-unknown", pod(priorityClassName="gold"))
case("priority-given", pod(priority=5))
case("priority-policy-given", pod(preemptionPolicy="Never"))
case("priority-system", pod(priorityClassName="system-node-critical"))
case("runtime-unknown", pod(runtimeClassName="kata"))
case("runtime-overhead-alone", pod(overhead={"cpu": "1"}))
case(
    "runtime-applied",
    runtime(
        "kata",
        overhead={"podFixed": {"cpu": 0.25}},
        scheduling={
            "nodeSelector": {"vm": "yes"},
            "tolerations": [{"key": "vm", "operator": "Exists"}],
        },
    ),
    pod(runtimeClassName="kata"),
)
case(
    "runtime-conflict",
    runtime("vm", scheduling={"nodeSelector": {"vm": "yes"}}),
    pod(runtimeClassName="vm", nodeSelector={"vm": "no"}),
)
BOUNDS = limits(
    {
        "type": "Container",
        "min": {"cpu": "100m"},
        "max": {"cpu": 1},
        "defaultRequest": {"cpu": "500m"},
    }
)
case("range-defaults", BOUNDS, pod(initContainers=[container("init")]))
case("range-breaches", BOUNDS, pod(container(requests={"cpu": "50m"}, limits={"cpu": 2})))
case("range-above-default-limit", BOUNDS, pod(container(requests={"cpu": 2})))
case(
    "range-ratio",
    limits({"type": "Container", "maxLimitRequestRatio": {"cpu": 2}}),
    pod(container(requests={"cpu": "300m"}, limits={"cpu": 1}), container("b")),
)
case(
    "range-pod",
    limits({"type": "Pod", "max": {"memory": "1Gi"}, "min": {"cpu": 1}}),
    pod(*(container(n, limits={"memory": "768Mi"}) for n in "ab")),
)
case(
    "range-claim",
    limits({"type": "PersistentVolumeClaim", "max": {"storage": "1Gi"}}),
    claim("2Gi"),
)
case("range-upside-down", limits({"type": "Container", "min": {"cpu": 2}, "max": {"cpu": 1}}))
case("range-pod-default", limits({"type": "Pod", "default": {"cpu": 1}}))
SMALL = container(requests={"cpu": "600m", "memory": "768Mi"})
case(
    "quota-exceeded",
    quota({"cpu": 1, "requests.memory": "1Gi", "pods": 5}),
    pod(SMALL, name="a"),
    pod(SMALL),
)
case("quota-exact", quota({"cpu": "1200m"}), pod(SMALL, name="a"), pod(SMALL))
case("quota-unset", quota({"limits.cpu": 1, "memory": "1Gi"}), pod(container("b"), SMALL))
case("quota-gpu", quota({"requests.x.io/gpu": 1}), pod(container(limits={"x.io/gpu": 2})))
case("quota-generated-name", quota({"pods": 0}), pod(name="", metadata={"generateName": "web-"}))
case("quota-out-of-scope", quota({"pods": 0, "cpu": 0}, scopes=["NotBestEffort"]), pod())
case(
    "quota-cross-namespace",
    quota({"pods": 0}, scopes=["CrossNamespacePodAffinity"]),
    pod(affinity=apart(namespaceSelector={})),
)
case("quota-objects", quota({"count/jobs.batch": 0}), job())
case("quota-node-ports", quota({"services.nodeports": 0, "services": 1}), service(type="NodePort"))
case(
    "quota-storage",
    quota({"fast.storageclass.storage.k8s.io/requests.storage": "1Gi"}),
    claim("2Gi", storageClassName="fast"),
)
case("quota-name", quota({"deployments": 1}))
case("quota-scope-resource", quota({"cpu": 1}, scopes=["BestEffort"]))
case("quota-scopes-conflict", quota({"pods": 1}, scopes=["Terminating", "NotTerminating"]))
case("taint-twice", obj("Node", "n2", spec={"taints": [{"key": "a", "effect": "NoSchedule"}] * 2}))
case("node-fraction", obj("Node", "n3", status={"capacity": {"pods": "1.5"}}))
case("service-no-ports", service(ports=[]))
case("service-unnamed-ports", service(ports=[{"port": 80}, {"port": 443}]))
case("claim-empty", claim(accessModes=[], resources={}))
case("claim-default-class", storage_class("slow"), storage_class("usual", "true"), claim())
case("claim-no-class", storage_class("other", "true"), claim(storageClassName=""))

# Updates
OTHER = {"matchLabels": {"tier": "front"}}
GATED = pod(schedulingGates=[{"name": "wait"}], nodeSelector={"a": "1"})
case(
    "update-selector",
    workload("Deployment"),
    patch={"spec": {"selector": OTHER, "template": {"metadata": {"labels": {"tier": "front"}}}}},
)
case(
    "update-deployment",
    workload("Deployment"),
    patch={
        "spec": {
            "replicas": 0,
            "paused": True,
            "minReadySeconds": 5,
            "template": template(hostname="a"),
        }
    },
)
case(
    "update-to-recreate", workload("Deployment"), patch={"spec": {"strategy": {"type": "Recreate"}}}
)
case(
    "update-stateful-set",
    workload("StatefulSet"),
    patch={"spec": {"podManagementPolicy": "Parallel"}},
)
case("update-history", workload("StatefulSet"), patch={"spec": {"revisionHistoryLimit": 2}})
case("update-image", pod(), patch={"spec": {"containers": [container(image="web:2")]}})
case("update-resources", pod(), patch={"spec": {"containers": [SMALL]}})
case("update-more-containers", pod(), patch={"spec": {"containers": [container(), container("b")]}})
case("update-node-selector", pod(), patch={"spec": {"nodeSelector": {"a": "1"}}})
case(
    "update-tolerations",
    pod(tolerations=[{"key": "a"}]),
    patch={"spec": {"tolerations": [{"key": "b"}]}},
)
case("update-deadline", pod(activeDeadlineSeconds=5), patch={"spec": {"activeDeadlineSeconds": 6}})
case("update-gated", GATED, patch={"spec": {"nodeSelector": {"b": "2"}, "schedulingGates": []}})
case("update-gated-wider", GATED, patch={"spec": {"nodeSelector": {"a": "2"}}})
case("update-new-gate", pod(), patch={"spec": {"schedulingGates": [{"name": "wait"}]}})
case("update-completions", job(), patch={"spec": {"completions": 2}})
case("update-job-template", job(), patch={"spec": {"template": {"spec": {"hostname": "a"}}}})
case(
    "update-suspended-job",
    job(suspend=True),
    patch={"spec": {"template": {"spec": {"nodeSelector": {"a": "1"}}}}},
)
case("update-priority", priority("fixed", 1), patch={"value": 2})
case("update-provisioner", storage_class("fixed"), patch={"provisioner": "y.io/d"})
case("update-unbound-claim", claim(), patch=claim("2Gi"))
case(
    "update-budget",
    budget(minAvailable=1),
    patch={"spec": {"minAvailable": None, "maxUnavailable": "10%"}},
)

SPELLINGS = "129e6 1E3 1e4 12.5e3 5e-1 1e0 0e3 1000e3 1.500 1.50 0.500 1.001k 1500k 01k 1.5Ki 0.5Ki"
case(
    "quantity-spellings",
    pod(*(container(f"c{n}", {"cpu": each}) for n, each in enumerate(SPELLINGS.split()))),
)
GIBIBYTE, IN_BYTES = (container(requests={"memory": each}) for each in ("1Gi", "1073741824"))
case("respelt-pod", pod(GIBIBYTE), patch={"spec": {"containers": [IN_BYTES]}})
case(
    "respelt-job",
    job(template=template(restartPolicy="Never", containers=[GIBIBYTE])),
    patch={"spec": {"template": {"spec": {"containers": [IN_BYTES]}}}},
)
case("respelt-claim", claim("1Gi"), patch=claim("1073741824"))
case(
    "respelt-claim-template",
    workload("StatefulSet", volumeClaimTemplates=[claim("1Gi")]),
    patch={"spec": {"volumeClaimTemplates": [claim("1073741824")]}},
)

for name, probe in {
    "no-port": {"httpGet": {"path": "/"}},
    "quoted-port": {"httpGet": {"port": "8080"}},
    "scheme": {"httpGet": {"port": 80, "scheme": "https"}},
    "tcp-port": {"tcpSocket": {"port": 70000}},
    "grpc-port": {"grpc": {}},
    "no-command": {"exec": {}},
    "no-grace": {"tcpSocket": {"port": "http"}, "terminationGracePeriodSeconds": 0},
}.items():
    case(f"probe-{name}", pod(container(livenessProbe=probe)))
GRACEFUL = {"tcpSocket": {"port": 80}, "terminationGracePeriodSeconds": 3}
case("probe-readiness-grace", pod(container(readinessProbe=GRACEFUL)))
for name, hook in {
    "empty": {},
    "two": {"exec": {"command": ["a"]}, "sleep": {"seconds": 5}},
    "quoted-port": {"httpGet": {"port": "8080"}},
    "long-sleep": {"sleep": {"seconds": 45}},
}.items():
    case(f"hook-{name}", pod(container(lifecycle={"preStop": hook})))

case("service-internal-policy", service(internalTrafficPolicy="local"))
case("service-external-policy", service(type="NodePort", externalTrafficPolicy="local"))
case("service-external-policy-inside", service(externalTrafficPolicy="Local"))
case("service-affinity", service(sessionAffinity="clientIP"))
case("service-target-port", service(ports=[{"port": 80, "targetPort": "8080"}]))
for name, labels in {
    "version": {"enforce": "baseline", "enforce-version": "1.30"},
    "warn": {"warn": "strict"},
}.items():
    labels = {f"pod-security.kubernetes.io/{key}": value for key, value in labels.items()}
    case(f"security-{name}", obj("Namespace", f"labelled-{name}", labels=labels))
