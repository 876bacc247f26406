"""The scenario's `pods:` list, and the annotations that say the same."""

import pytest

from k8sim_events.errors import InputError
from k8sim_events.facts.pods import PodBound, PodReady
from k8sim_events.facts.run import NoticeRaised
from tests.support import deployment, events, node, play, pod, seconds


def test_later_items_win_over_earlier_ones_and_annotations_over_both():
    made = [pod("a", startup=None), pod("b", startup=None), pod("c", startup="3s")]
    behaviours = [
        {"startup": "10s"},
        {"selector": "app in (b,c)", "startup": "20s"},
        {"namespace": "other", "startup": "40s"},
    ]
    run = play([node("n1")], ("0s", made), pods=behaviours)
    assert [round(seconds(run, PodReady, f"/{name}")[0]) for name in "abc"] == [10, 20, 3]
    notices = [each.message for each in events(run, NoticeRaised)]
    assert notices == ["Item 3 of `pods:` selected no pod that reached a node."]


def test_draws_do_not_shift_when_another_workload_is_added():
    def startups(*others):
        made = [*others, deployment("web", 4, startup=None)]
        chance = {"startup": {"distribution": "lognormal", "mean": "20s", "shape": 0.5}}
        run = play([node("n1")], ("1s", made), pods=[chance])
        bound = {each.subject: each.time for each in events(run, PodBound)}
        return sorted(each.time - bound[each.subject] for each in events(run, PodReady, "/web"))

    assert len(set(startups())) == 4
    assert startups() == startups(deployment("api", 3, startup=None))


@pytest.mark.parametrize(
    ("script", "complaint"),
    [
        ({"startup": "soon"}, "annotation sim/startup: 'soon' is not a duration"),
        ({"start-up": "1s"}, "unknown annotation sim/start-up; use one of sim/startup"),
        ({"exit-code": "256"}, "annotation sim/exit-code: Expected `int` <= 255"),
        ({"usage": "usage.csv"}, "only the scenario's `pods:` list can name a file"),
        ({"usage": "{cpu: lots}"}, "'lots' is not a quantity"),
    ],
)
def test_a_bad_annotation_is_refused_by_name(script, complaint):
    with pytest.raises(InputError, match=r"Deployment/.*web") as refusal:
        play([node("n1"), deployment("web", sim=script)])
    assert complaint in str(refusal.value)


def test_an_annotation_on_the_workload_is_sent_to_its_template():
    web = deployment("web")
    web["metadata"]["annotations"] = {"sim/startup": "5s"}
    with pytest.raises(InputError, match="move the annotation sim/startup to its pod template"):
        play([node("n1"), web])


@pytest.mark.parametrize(
    ("item", "complaint"),
    [
        ({"selector": "a==b=c"}, "not a label selector"),
        ({"usage": [{"after": "2m"}, {"after": "1m"}]}, "must come later"),
        ({"usage": [{"after": "1m"}, {"at": "2m"}]}, "every usage step with `at`"),
    ],
)
def test_a_bad_item_is_refused(item, complaint):
    with pytest.raises(InputError, match=complaint):
        play([node("n1")], pods=[item])
