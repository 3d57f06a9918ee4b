"""Ten learners on one JupyterHub on loopback, all running a lesson at once. It has no peer."""

import json
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks._paint import describe, paint_times
from retrylab.cli import OFFLINE_OPTIONS
from tests.browser import Tab, chromium

LEARNERS, LESSON = 10, "04_jitter.ipynb"
START = 'retrylab init ~/retrylab-course && exec jupyterhub-singleuser "$@"'


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def main() -> None:
    if not shutil.which("configurable-http-proxy"):
        print("Not run: it needs configurable-http-proxy on PATH.")
        return
    url, hub, api = (f"http://127.0.0.1:{free_port()}" for _ in range(3))
    with TemporaryDirectory() as folder, ExitStack() as stack:
        config = {
            "JupyterHub": {"bind_url": url, "hub_bind_url": hub},
            "ConfigurableHTTPProxy": {"api_url": api},
            "Authenticator": {"allow_all": True},
            "SimpleLocalProcessSpawner": {"home_dir_template": f"{folder}/{{username}}"},
            "Spawner": {
                "cmd": ["sh", "-c", START, "sh"],
                "args": ["--allow-root", "--LabApp.expose_app_in_browser=True"],
                "default_url": f"/lab/tree/retrylab-course/{LESSON}",
                "http_timeout": 300,
            },
        }
        config["JupyterHub"] |= {"authenticator_class": "dummy", "spawner_class": "simple"}
        config["Spawner"]["args"] += OFFLINE_OPTIONS
        Path(folder, "jupyterhub_config.json").write_text(json.dumps(config))
        command = [sys.executable, "-m", "jupyterhub", "-f", "jupyterhub_config.json"]
        server = subprocess.Popen(
            command, cwd=folder, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL
        )
        stack.callback(server.wait)
        stack.callback(server.terminate)
        time.sleep(8)
        browser, tabs = stack.enter_context(chromium()), []
        for number in range(LEARNERS):
            tabs.append(tab := Tab(browser))
            tab.page.goto(f"{url}/hub/login")
            tab.page.fill("#username_input", f"learner{number}")
            tab.page.click("#login_submit")
            tab.wait_for_kernel()
        measure(tabs, psutil.Process(server.pid))


def measure(tabs: list[Tab], hub: psutil.Process) -> None:
    start = time.perf_counter()
    for tab in tabs:
        tab.page.evaluate(
            "void (window.ran = jupyterapp.commands.execute('notebook:run-all-cells'))"
        )
    for tab in tabs:
        tab.page.evaluate("async () => { await window.ran }")
        tab.wait_for_kernel()
    print(
        f"All {len(tabs)} ran {LESSON}, with empty caches, in {time.perf_counter() - start:.0f} s"
    )
    servers = [child for child in hub.children() if "singleuser" in " ".join(child.cmdline())]
    memory = [sum(p.memory_full_info().pss for p in (s, *s.children(True))) / 1e6 for s in servers]
    print(f"Memory for each learner's server and kernel: {min(memory):.0f} to {max(memory):.0f} MB")

    areas = []
    for tab in tabs:
        tab.page.get_by_role("heading", name="Take the controls").scroll_into_view_if_needed()
        areas.append(tab.page.locator(".retrylab-explorer").first)
    sliders = [(area, area.locator(".noUi-handle").first) for area in areas]
    times = [ms for slider in sliders for ms in paint_times(*slider, 1, 5)[4:]]
    print("Sliders, one at a time:", describe(times))
    nudge = """area => { let n = 0; const handle = area.querySelector(".noUi-handle");
        setInterval(() => handle.dispatchEvent(
            new KeyboardEvent("keydown", {key: n++ % 2 ? "ArrowLeft" : "ArrowRight"})), 1000) }"""
    for area in areas[1:]:
        area.evaluate(nudge)
    print("With nine others moving theirs each second:", describe(paint_times(*sliders[0], 1, 20)))
