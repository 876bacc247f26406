"""`k8sim.capacity`: the fewest nodes of a pool with which a scenario's objectives hold."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

import msgspec
from msgspec.structs import replace

from k8sim.audits.attempts import Attempt, attempt
from k8sim.audits.search import least
from k8sim.audits.sizes import Capacity, Count
from k8sim.engine.seeds import checked_seed
from k8sim.parallel import workers as pool_of
from k8sim.pools.model import MOST_NODES, NodePool
from k8sim.scenario.load import ScenarioLike, read_scenario, resolve
from k8sim.scenario.model import Scenario
from k8sim.scenario.warm_up import warmed_up
from k8sim.scheduler.travel import pack
from k8sim.watching import progress_bar
from k8sim_events.arguments import whole_number
from k8sim_events.errors import InputError
from k8sim_events.wording import counted, some

_MOST_TRIALS = 10_000
_ROUNDS = (3, 12, 59)
"""Seeds in all. If 59 hold, at most 5% of runs fail, with 95% confidence."""


def capacity(
    scenario: ScenarioLike,
    *,
    pool: str | None = None,
    trials: int | None = None,
    seed: int = 0,
    most: int | None = None,
    workers: int | None = None,
) -> Capacity:
    """The fewest nodes of `pool` with which every objective holds for each of `trials` seeds.

    By default those are 3, and 59 for the answer if faults are random or the seeds disagree.
    If the scenario's own count fails, larger ones are tried, up to `most`: by default four times
    as many, and at least 16.
    """
    if trials is not None:
        trials = whole_number("trials", trials, 1, _MOST_TRIALS)
    seed = checked_seed(seed, trials or _ROUNDS[-1])
    base, files, source = read_scenario(scenario)
    inputs = resolve(base, files, source)
    chosen, plugins = _choose(inputs.pools, pool, source), pack(inputs.scheduler)
    if not base.expect:
        raise InputError(
            f"{source}: it states no objectives; add some, as in "
            "`expect: [{pending: 0}, {longest-outage: 1m}]`"
        )
    floor = _named_nodes(base, chosen)
    high = min(MOST_NODES, max(4 * chosen.count, 16)) if most is None else most
    high = whole_number("most", high, floor, MOST_NODES)
    reach = max(2, len(set(chosen.zones)))
    attempts: dict[int, list[Attempt]] = {}
    tried: dict[int, Count] = {}

    with (
        pool_of(1 if trials == 1 and workers is None else workers) as team,
        progress_bar("capacity", 1) as advance,
    ):

        def holds(nodes: int, seeds: int) -> bool:
            """More seeds are run only for a count that has held with all so far."""
            done = attempts.setdefault(nodes, [])
            if len(done) < seeds and all(each.held for each in done):
                encoded = warmed_up(resolve(_resized(base, chosen, nodes), files, source)).encode()
                tasks = [(seed + n, encoded, plugins) for n in range(len(done), seeds)]
                for outcome in team.results(attempt, tasks):
                    done.append(outcome)
                    advance(len(done) / seeds, counted(nodes, "node"))
                example = min(done, key=lambda each: (each.held, each.seed))
                tried[nodes] = Count(nodes, sum(each.held for each in done), example, seeds)
            return tried[nodes].holds

        at_first = partial(holds, seeds=trials or _ROUNDS[0])
        fewest = least(at_first, min(chosen.count, high), floor, high, reach)
        if all(count.example.error for count in tried.values()):
            raise InputError(tried[max(tried)].example.error)
        if trials is None and fewest is not None and _is_chancy(base, tried.values()):
            fewest = least(
                lambda n: all(holds(n, each) for each in _ROUNDS), fewest, fewest, high, reach
            )
        for more in range(fewest + 1, min(high, fewest + reach) + 1) if fewest is not None else ():
            at_first(more)
    counts = [tried[nodes] for nodes in sorted(tried)]
    last = tried[max(tried) if fewest is None else fewest]
    found = Capacity(
        pool=chosen.pool,
        fewest=fewest,
        stated=chosen.count,
        seed=seed,
        trials=last.seeds,
        counts=[replace(each, example=replace(each.example, notices=[])) for each in counts],
        caveats=[],
        notices=last.example.notices,
    )
    caveats = list(_caveats(found, floor, chancy=_is_chancy(base, counts)))
    if (warm_up := warmed_up(inputs).scenario.warm_up) != base.warm_up:
        caveats.append(f"To see one of these runs with `k8sim run`, add `warm-up: {warm_up}`.")
    return replace(found, caveats=caveats)


def _is_chancy(scenario: Scenario, counts: Iterable[Count]) -> bool:
    return bool(scenario.faults) or any(0 < count.held < count.seeds for count in counts)


def _choose(pools: list[NodePool], name: str | None, source: str) -> NodePool:
    if not pools:
        raise InputError(
            f"{source}: its cluster has no node pool to resize; add one, as in "
            "`{pool: general, count: 6, size: {cpu: 4, memory: 16Gi}}`"
        )
    named = [pool for pool in pools if name in (None, pool.pool)]
    if len(named) != 1:
        problem = "it has several pools" if name is None else f"it has no pool {name!r}"
        raise InputError(f"{source}: {problem}; give --pool {' or '.join(p.pool for p in pools)}")
    if named[0].max is not None:
        raise InputError(
            f"{source}: pool {named[0].pool} is autoscaled, so its count decides little; remove "
            "its `min` and `max`, or compare values of them with `k8sim study`"
        )
    return named[0]


def _resized(scenario: Scenario, pool: NodePool, count: int) -> Scenario:
    def is_it(item: object) -> bool:
        return (
            isinstance(item, dict) and "kind" not in item and item.get("pool", "node") == pool.pool
        )

    cluster = [item | {"count": count} if is_it(item) else item for item in scenario.cluster]
    return replace(scenario, cluster=tuple(cluster))


def _named_nodes(scenario: Scenario, pool: NodePool) -> int:
    """The highest number of a node that is named. Without it, a step would test nothing."""
    text = msgspec.json.encode([scenario.timeline, scenario.faults, scenario.expect]).decode()
    numbers = re.findall(rf"(?<![\w.-]){re.escape(pool.pool)}-(\d{{1,6}})(?![\w.-])", text)
    return max((n for n in map(int, numbers) if n <= pool.count), default=0)


def _caveats(found: Capacity, floor: int, *, chancy: bool) -> Iterator[str]:
    fewest, tried = found.fewest, {count.nodes: count for count in found.counts}
    if fewest is None:
        yield "More nodes may not be what it lacks; --most lets the search go higher."
        return
    if floor and fewest == floor:
        yield (
            f"The scenario names {found.pool}-{floor}, so no smaller pool was tried. Name "
            f"{found.pool}-1, or select by label, to go lower."
        )
    if failing := [str(n) for n in tried if n > fewest and not tried[n].holds]:
        yield f"More is not always safer: it fails again with {some(failing)} nodes."
    if skipped := sum(nodes not in tried for nodes in range(floor, fewest)):
        yield f"{counted(skipped, 'smaller count')} were not tried, and are taken to fail too."
    example = tried[fewest].example
    if example.pending:
        yield f"Pods end Pending, which `pending: 0` would rule out: {example.pending}"
    if example.failed_steps:
        yield f"Steps fail, which `step: all` would rule out: {some(example.failed_steps)}"
    if chancy:
        # The one-sided Clopper-Pearson bound for no failure in so many trials.
        chance = 1 - 0.05 ** (1 / found.trials)
        yield (
            f"The outcome depends on the seed. With {counted(found.trials, 'seed')}, up to "
            f"{chance:.0%} of runs could still fail (95% confidence); --trials narrows that."
        )
