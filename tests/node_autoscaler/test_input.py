import pytest

from k8sim_events.errors import InputError
from tests.node_autoscaler.builders import pool, scaled
from tests.support import deployment, node, obj, play


def group(**options):
    return {"groups": [{"name": "work", "selector": "pool=general", "max": 3} | options]}


@pytest.mark.parametrize(
    ("cluster", "flags", "message"),
    [
        ([pool(min=11)], {}, "pool general: `min` is 11, above its `max` of 10"),
        ([pool(most=None, min=1)], {}, "give it a `max`"),
        ([pool(boot="20m")], {}, "shorten `boot`"),
        ([pool(out_of_stock=[{"at": "soon"}])], {}, "'soon' is not a duration"),
        ([pool(zones=["a"], out_of_stock=[{"zones": ["b"]}])], {}, "has no zone 'b'"),
        ([pool(zones=["a", "a"])], {}, "two groups are called general-a"),
        ([node("n1")], {}, "nothing can scale"),
        ([pool()], {"scan_interval": "0s"}, "scan-interval: it must be at least 1s"),
        ([pool()], {"scale_down_unneeded_time": 5}, "scale-down-unneeded-time: '5' is not a"),
        ([pool()], {"cores_total": "0:10"}, "unknown field 'cores-total'"),
        ([pool()], {"expander": "least-wast"}, "did you mean 'least-waste'"),
        ([pool()], {"expander": "price"}, "needs a `price` for general"),
        ([pool()], {"expander": "priority"}, "need each other"),
        ([pool()], {"expander": "priority", "priorities": {1: ["("]}}, "is not a pattern"),
        ([pool()], {"expander": "priority", "priorities": {"top": ["a"]}}, "is not a priority"),
        ([pool()], {"priorities": obj("ConfigMap", "empty")}, "needs the key `priorities`"),
        ([pool()], {"priorities": "absent.yaml"}, "absent.yaml: no such file"),
        ([pool()], group(), "the node general-1 is in two groups"),
        ([pool(most=None)], group(selector="pool=other"), "no node matches 'pool=other'"),
        ([pool(most=None)], group(template="general-2"), "did you mean 'general-1'"),
        ([pool(most=None)], group(max=None), "group work: give `max`"),
    ],
)
def test_bad_settings_are_refused_with_the_fix(cluster, flags, message):
    with pytest.raises(InputError) as raised:
        scaled(cluster, **flags)
    assert message in str(raised.value)


def test_an_autoscaler_in_the_cluster_is_mentioned_unless_it_is_simulated():
    installed = deployment("cluster-autoscaler")
    [notice] = play([node("n1"), installed]).summary().notices
    assert "describe its groups under `node-autoscaler`" in notice
    assert scaled([pool(), installed]).summary().notices == []
