from random import Random
from statistics import fmean

import pytest

from k8sim.engine import Client, Simulation, WorkQueue, simulation
from k8sim.engine.distributions import Distribution
from k8sim.engine.limits import RunawayGuard
from k8sim_events.durations import SECOND
from k8sim_events.errors import InputError
from k8sim_events.facts.run import RUN, ClockStarted, StepSucceeded


@pytest.fixture
def sim():
    started = Simulation(lambda event: None, seed=3)
    started.emit(RUN, ClockStarted(), None)
    return started


def test_things_due_at_one_instant_happen_in_the_order_they_were_scheduled(sim):
    seen = []
    for name, delay in ("b", 5), ("a", 1), ("c", 5), ("cancelled", 5), ("late", 6):
        timer = sim.after(delay, seen.append, name)
        if name == "cancelled":
            timer.cancel()
    sim.run_through(5)
    assert seen == ["a", "b", "c"]


def test_a_waiting_key_keeps_its_place_and_its_earliest_cause(sim):
    seen = []
    queue = WorkQueue(sim, lambda key, cause: seen.append((key, cause)))
    for key, cause in ("a", 1), ("b", 2), ("a", 3):
        queue.add(key, cause)
    sim.run_through(0)
    assert seen == [("a", 1), ("b", 2)]


def test_workers_overlap_but_never_on_one_key(sim):
    began = []

    def reconcile(key, cause):
        began.append((sim.now, key))
        yield sim.env.timeout(10)

    queue = WorkQueue(sim, reconcile, workers=2)
    for time, key in (0, "a"), (1, "a"), (2, "b"), (3, "c"):
        sim.at(time, queue.add, key, 1)
    sim.run_through(100)
    assert began == [(0, "a"), (2, "b"), (10, "c"), (12, "a")]


def test_of_two_delayed_adds_the_earlier_stands(sim):
    seen = []
    queue = WorkQueue(sim, lambda key, cause: seen.append((sim.now, cause)))
    for time, cause in (9, 1), (4, 2), (7, 3):
        queue.add_at(time, "key", cause)
    sim.run_through(100)
    assert seen == [(4, 2)]


def test_a_client_spends_its_burst_and_then_keeps_to_its_rate(sim):
    client = Client(sim)
    waits = [client.reserve() for _ in range(50)]
    assert waits[:30] == [0] * 30
    assert (waits[30], waits[49]) == (SECOND // 20, SECOND)


def test_draws_from_one_stream_do_not_shift_another(sim):
    other = Simulation(lambda event: None, seed=3)
    other.stream("noise").random()
    assert other.stream("faults").random() == sim.stream("faults").random()
    assert sim.stream("noise").random() != sim.fresh_stream("faults").random()


@pytest.mark.parametrize("family", ["exponential", "fixed", "uniform", "weibull", "lognormal"])
def test_a_distribution_has_the_mean_that_it_was_given(family):
    chance, distribution = Random(1), Distribution("10s", family, 0.8)
    mean = fmean(distribution.draw(chance) for _ in range(20_000))
    assert mean == pytest.approx(10 * SECOND, rel=0.03)


def test_a_loop_in_which_time_stands_still_is_stopped_and_named():
    events = []
    sim = Simulation(events.append)
    RunawayGuard(sim, events)
    with pytest.raises(InputError, match=r"at 0s .* loops .* StepSucceeded \(Step/1\)"):
        while True:
            sim.emit("Step/1", StepSucceeded(), None)


def test_a_part_that_spins_without_an_event_stops_the_run(monkeypatch):
    monkeypatch.setattr(simulation, "_MOST_IDLE_TURNS", 100)
    sim = Simulation([].append, seed=7)

    def again(delay):
        sim.after(delay, again, 1 if sim.now < 1000 else 0)

    again(1)
    with pytest.raises(RuntimeError, match="seed 7: a part spins"):
        sim.run_through(2000)
    assert sim.now == 1001
