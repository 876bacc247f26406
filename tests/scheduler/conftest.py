import pytest

from k8sim.scheduler import plugins
from k8sim.scheduler.scheduler import Scheduler


@pytest.fixture(autouse=True)
def own_registry(monkeypatch):
    """What a test registers is gone after it."""
    monkeypatch.setattr(plugins, "_registry", dict(plugins._registry))


@pytest.fixture
def attempts(monkeypatch):
    """The name of the pod of each scheduling attempt, which the log does not hold."""
    names, attempt = [], Scheduler._attempt

    def counted(self, waiter):
        names.append(waiter.pod.name)
        return attempt(self, waiter)

    monkeypatch.setattr(Scheduler, "_attempt", counted)
    return names
