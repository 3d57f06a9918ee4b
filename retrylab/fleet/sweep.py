"""Run storms over a grid of settings, to see where a system recovers."""

import inspect
import math
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

from ..core.checks import instance, one_of, whole_number
from ..core.settings import RetrySettings
from ..progress import progress
from .storm import storm

if TYPE_CHECKING:
    import pandas as pd

MOST_RUNS = 100_000


class Outcome(NamedTuple):
    seed: int
    recovered: bool
    recovery_ms: float | None
    success_rate: float
    amplification: float
    p95_ms: float


@dataclass(frozen=True, repr=False)
class Sweep:
    grid: dict[str, list[Any]]
    cells: list[tuple[tuple[Any, ...], list[Outcome]]]  # a point of the grid, and its runs

    def to_frame(self) -> "pd.DataFrame":
        """One row for each run."""
        import pandas as pd

        rows = [(*point, *outcome) for point, outcomes in self.cells for outcome in outcomes]
        return pd.DataFrame(rows, columns=[*self.grid, *Outcome._fields])

    def __repr__(self) -> str:
        runs = [outcome.recovered for _, outcomes in self.cells for outcome in outcomes]
        return f"{sum(runs):,} of {len(runs):,} runs recovered."


def sweep(
    settings: RetrySettings,
    grid: Mapping[str, Sequence[Any]],
    *,
    seeds: int = 3,
    executor: Executor | None = None,
    **world: Any,
) -> Sweep:
    """Run `storm` at every point of `grid`, with seeds 1, 2, 3 and so on.

    `grid` gives values for arguments of `storm` or RetrySettings; `world` is the rest of storm's.
    By default the runs share all cores. Any `concurrent.futures.Executor` gives the same results.
    """
    if executor is not None and not hasattr(executor, "submit"):
        raise TypeError(f"executor must be a concurrent.futures.Executor, not {executor!r}.")
    own = instance("settings", settings, RetrySettings).arguments()
    theirs = [
        name for name in inspect.signature(storm).parameters if name not in ("settings", "seed")
    ]
    for name in world:
        one_of("an argument", name, theirs)
    for name, values in instance("grid", grid, dict).items():
        one_of("a name in grid", name, [*own, *theirs])
        if isinstance(values, str) or not hasattr(values, "__len__") or not len(values):
            raise ValueError(f"grid needs a list of values for {name}, not {values!r}.")
    size = math.prod(map(len, grid.values())) * whole_number("seeds", seeds, 1, MOST_RUNS)
    whole_number("the number of runs", size, 1, MOST_RUNS)

    points = list(product(*grid.values()))
    jobs = []
    for point in points:
        chosen = dict(zip(grid, point, strict=True))
        changed = settings.replace(**{name: chosen.pop(name) for name in own if name in chosen})
        jobs += [(changed, world | chosen, seed) for seed in range(1, seeds + 1)]

    outcomes = [_run(*jobs[0])]  # here, so that a mistake or a first compile is seen at once
    with ExitStack() as stack:
        # The compiled loop lets go of the interpreter's lock, so threads are enough.
        pool = (
            stack.enter_context(ThreadPoolExecutor(os.cpu_count()))
            if executor is None
            else executor
        )
        futures: list[Future[Outcome]] = []
        stack.callback(lambda: [future.cancel() for future in futures])  # after an interrupt
        futures.extend(pool.submit(_run, *job) for job in jobs[1:])
        bar = stack.enter_context(progress(iterable=futures, unit=" runs"))
        outcomes += [future.result() for future in bar]
    cells = [(point, outcomes[i * seeds : (i + 1) * seeds]) for i, point in enumerate(points)]
    return Sweep({name: list(values) for name, values in grid.items()}, cells)


def _run(settings: RetrySettings, world: dict[str, Any], seed: int) -> Outcome:
    r = storm(settings, **world, seed=seed)
    return Outcome(
        seed, r.recovered, r.recovery_ms, r.success_rate, r.amplification, r.latency_ms(95)
    )
