"""Whole commands, from start to exit, and the small functions in process. They have no peer."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import retrylab as rl
from benchmarks._timing import race
from retrylab.resources import DATA, NOTEBOOKS


def python(*arguments: object) -> None:
    result = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True)
    assert not result.stderr, result.stderr  # a review with findings exits with 1 or 2


def report(runs: dict[str, Callable[[], object]]) -> None:
    for label, seconds in zip(runs, race(*runs.values(), rounds=3), strict=True):
        print(f"{label}: {seconds * 1e3:,.2f} ms")


def course_commands() -> None:
    command, config = partial(python, "-m", "retrylab"), DATA / "samples" / "service_config.json"
    with TemporaryDirectory() as folder:
        lesson = shutil.copy(NOTEBOOKS / "03_timeouts.ipynb", folder)
        checks = Path(folder, "checks.ipynb")
        runs = {
            "init": lambda: command("init", mkdtemp(dir=folder)),
            "doctor": partial(command, "doctor"),
            "export": partial(command, "export", folder, "--force"),
            "record lesson 03": partial(command, "record", lesson),
            "review --notebook": partial(
                command, "review", config, "--notebook", checks, "--force"
            ),
        }
        report(runs)


def main() -> None:
    review = partial(python, "-m", "retrylab", "review")
    settings = rl.guide("total_5s").settings
    long = settings.replace(total_timeout=0, max_attempts=100_000)
    runs = {
        "python alone": partial(python, "-c", "pass"),
        "import retrylab, and @retry": partial(python, "-c", "import retrylab as rl; rl.retry"),
        "timeline, 2 attempts": partial(rl.timeline, settings, rl.hang()),
        "timeline, 100,000 attempts": partial(rl.timeline, long, rl.hang()),
        "bounds, 100,000 attempts": partial(rl.bounds, long, rl.hang()),
        "sample, 10 million calls": partial(rl.sample, settings, rl.hang(), n=10**7),
        "suggest, goals in conflict": partial(rl.suggest, outage="30s", within="5s", load=2),
    }
    runs |= {f"review {p.name}": partial(review, p) for p in sorted((DATA / "samples").iterdir())}
    if google := os.environ.get("RETRYLAB_GOOGLE_CONFIGS"):
        files = list(Path(google, "service").iterdir())
        runs[f"review {len(files)} service configs"] = partial(review, *files)
    report(runs)
    course_commands()
