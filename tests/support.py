"""Inputs and helpers that several test files share."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from hypothesis import strategies as st

import retrylab as rl
from retrylab.core.settings import JITTERS

ROOT = Path(__file__).parent.parent
LESSONS = sorted((ROOT / "notebooks").glob("*.ipynb"))
FIVE_SECONDS = rl.guide("total_5s").settings


def recorded(name):
    lines = (ROOT / "data" / "recorded" / f"gax_java_{name}.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def arguments_of(case):
    """RetrySettings arguments for a recorded case."""
    return {
        name.removesuffix("_ms"): f"{value}ms" if name.endswith("_ms") else value
        for name, value in case["settings"].items()
    }


def settings_of(case):
    return rl.RetrySettings(**arguments_of(case), retryable_codes=case["retryable_codes"])


def server_of(case):
    return [
        rl.hang() if step.get("hang") else rl.reply(step["code"], f"{step['latency_ms']}ms")
        for step in case["server"]
    ]


@st.composite
def any_settings(draw, scale=100):
    delay, timeout = draw(st.integers(0, 3 * scale)), draw(st.integers(0, 6 * scale))
    multipliers = st.sampled_from([1, 1.15, 1.3, 2, 3.7])
    return rl.RetrySettings(
        initial_retry_delay=f"{delay}ms",
        retry_delay_multiplier=draw(multipliers),
        max_retry_delay=f"{delay + draw(st.integers(0, 4 * scale))}ms",
        initial_rpc_timeout=f"{timeout}ms",
        rpc_timeout_multiplier=draw(multipliers),
        max_rpc_timeout=f"{timeout + draw(st.integers(0, 6 * scale))}ms",
        total_timeout=f"{draw(st.integers(0, 25 * scale))}ms",
        max_attempts=draw(st.sampled_from([0, 0, 0, 1, 2, 3, 5, 9])),
        retryable_codes=draw(st.sampled_from([[14, 4], [14, 4], [14, 4], [14], [4], []])),
        jitter=draw(st.sampled_from(list(JITTERS))),
    )


def any_server(scale=100, flaky=True):
    latency = st.integers(1, 4 * scale).map("{}ms".format)
    codes = st.sampled_from(["UNAVAILABLE"] * 6 + ["OK", "NOT_FOUND"])
    answers = [st.builds(rl.reply, codes, latency), st.just(rl.hang())]
    if flaky:
        answers.append(st.builds(rl.flaky, st.floats(0, 1), latency))
    return st.lists(st.one_of(answers), min_size=1, max_size=4)


def copy_project(folder):
    """A scratch copy that a test may break. Python imports it when run from `folder`."""
    for name in ("retrylab", "data", "notebooks"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    return folder


def replace_once(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert text.count(old) == 1
    path.write_text(text.replace(old, new), encoding="utf-8")


def python(*arguments, cwd=ROOT, check=True, **env):
    result = subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | {"PYTHONPATH": str(cwd), "PYTHONUTF8": "1"} | env,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert result.returncode == 0 or not check, result.stdout + result.stderr
    return result
