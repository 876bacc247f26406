import pytest

from k8sim_events.errors import InputError
from k8sim_events.views.jsonpath import JsonPath, render

POD = {
    "metadata": {"name": "web", "labels": {"app.kubernetes.io/name": "shop"}},
    "spec": {"containers": [{"name": "a", "port": 80}, {"name": "b", "port": 443}, {"name": "c"}]},
    "status": {"conditions": [{"type": "Ready", "status": "True"}, {"type": "X", "status": "No"}]},
}


@pytest.mark.parametrize(
    ("path", "found"),
    [
        ("{.metadata.name}", ["web"]),
        ("metadata.name", ["web"]),
        ("$.metadata['name']", ["web"]),
        (r".metadata.labels.app\.kubernetes\.io/name", ["shop"]),
        (".metadata.labels.*", ["shop"]),
        (".spec.containers[*].name", ["a", "b", "c"]),
        (".spec.containers[-1].name", ["c"]),
        (".spec.containers[1:].name", ["b", "c"]),
        (".spec.containers[?(@.port>80)].name", ["b"]),
        (".spec.containers[?(@.port)].name", ["a", "b"]),
        ('.status.conditions[?(@.type=="Ready")].status', ["True"]),
        (".status.conditions[?(@.type != 'Ready')].status", ["No"]),
        ("..port", [80, 443]),
        (".spec.containers[7].name", []),
        (".metadata.name.first", []),
    ],
)
def test_a_path_finds_its_values(path, found):
    assert JsonPath(path).find(POD) == found


def test_a_template_has_text_ranges_and_literals():
    template = r'pod {.metadata.name}:{range .spec.containers[:2]} {.name}={.port}{"\n"}{end}.'
    assert render(template, POD) == "pod web: a=80\n b=443\n."


def test_ranges_nest():
    tree = {"rows": [{"cells": [1, 2]}, {"cells": []}, {"cells": [True]}]}
    assert render("{range .rows[*]}[{range .cells[*]}{@};{end}]{end}", tree) == "[1;2;][][true;]"


@pytest.mark.parametrize("template", ["{.spec[}", "{.a[?(@.b==c)]}", "{.a b}", "{.spec"])
def test_a_broken_path_is_bad_input(template):
    with pytest.raises(InputError, match="JSONPath"):
        render(template, POD)
