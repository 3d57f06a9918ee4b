"""Explorers for one client: its backoff, one call, and many calls."""

from collections.abc import Sequence

from ..core.durations import as_text
from ..core.settings import RetrySettings
from ..rpc.calls import Calls
from ..rpc.guide import examples
from ..rpc.servers import Script, flaky
from ..rpc.timeline import WAITS, timeline
from ..rpc.trace import Trace
from . import backoff_chart, calls_chart, timeline_chart
from .controls import (
    SERVERS,
    choice,
    duration_slider,
    menu,
    percent_slider,
    seed_slider,
    settings_controls,
    settings_from,
    slider,
)
from .explorer import Explorer, Values
from .figure import Figure

_BACKOFF = ("initial_retry_delay", "retry_delay_multiplier", "max_retry_delay", "jitter")


def explore_backoff(settings: RetrySettings, front: Sequence[str] | None) -> Explorer:
    def draw(values: Values) -> tuple[Figure, str]:
        changed = settings.replace(**values)
        return backoff_chart.figure(changed), f"rl.{changed!r}"

    return Explorer(draw, settings_controls(settings, only=_BACKOFF), front or _BACKOFF)


def explore_timeline(trace: Trace, front: Sequence[str] | None) -> Explorer:
    def draw(values: Values) -> tuple[Figure, str]:
        settings, server, waits = settings_from(values), values["server"], values["waits"]
        result = timeline(settings, server, waits=waits, seed=values["seed"])
        call = f"rl.timeline(settings, {_server(server)}, waits={waits!r}, seed={result.seed})"
        return timeline_chart.figure(result), _code(settings, call)

    presets = {
        example.title: example.settings.arguments()
        | {"server": (example.server,), "waits": "longest"}
        for example in examples().values()
    }
    controls = settings_controls(trace.settings) | {
        "server": menu("server", trace.server, SERVERS),
        "waits": choice("waits", trace.waits, WAITS),
        "seed": seed_slider(trace.seed),
    }
    front = front or ("server", "total_timeout", "initial_rpc_timeout")
    return Explorer(draw, controls, front, presets)


def explore_calls(calls: Calls, front: Sequence[str] | None) -> Explorer:
    from ..rpc.sampling import sample  # here, so that the other explorers do not load Numba

    def draw(values: Values) -> tuple[Figure, str]:
        settings, n, seed = settings_from(values), values["n"], values["seed"]
        server = values.get("server") or (flaky(values["failure_rate"], values["latency"]),)
        call = f"rl.sample(settings, {_server(server)}, n={n}, seed={seed})"
        return calls_chart.figure(sample(settings, server, n=n, seed=seed)), _code(settings, call)

    answer, *later = calls.server
    if answer.failure_rate is None or later:
        server_controls = {"server": menu("server", calls.server, SERVERS)}
    else:
        rates = [0, 0.01, 0.05, *(tenths / 10 for tenths in range(1, 10)), 0.95, 1]
        latencies = "10ms 50ms 100ms 200ms 400ms 700ms 1s 2s 5s"
        server_controls = {
            "failure_rate": percent_slider("failure_rate", answer.failure_rate, rates),
            "latency": duration_slider("latency", as_text(answer.latency_ms), latencies),
        }
    controls = settings_controls(calls.settings) | server_controls
    controls["n"] = slider("n", len(calls), [100, 1000, 10_000, 100_000])
    controls["seed"] = seed_slider(calls.seed)
    return Explorer(draw, controls, front or (*server_controls, "total_timeout", "max_attempts"))


def _server(script: Script) -> str:
    answers = ", ".join(f"rl.{answer!r}" for answer in script)
    return answers if len(script) == 1 else f"[{answers}]"


def _code(settings: RetrySettings, call: str) -> str:
    return f"settings = rl.{settings!r}\n{call}"
