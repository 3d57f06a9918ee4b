"""Real JupyterLab in Chromium, cut off from everything but loopback. The benchmarks use it too."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

from tests.lessons import write_notebook

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
BROWSER = next(filter(None, map(shutil.which, BROWSERS)), None)
PANEL = "window.jupyterapp?.shell.currentWidget"
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false"},
    "notebook-extension/tracker": {"windowingMode": "none"},  # keep every cell in the page
}


@contextmanager
def serve(folder, *options):
    """Run `retrylab lab` on a folder, with a home of its own. Yield the server's own record."""
    with TemporaryDirectory() as home:
        for plugin, values in SETTINGS.items():
            path = Path(home, "settings", "@jupyterlab", f"{plugin}.jupyterlab-settings")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(values))
        env = os.environ | {
            "JUPYTER_RUNTIME_DIR": home,
            "JUPYTER_CONFIG_DIR": home,
            "JUPYTERLAB_SETTINGS_DIR": f"{home}/settings",
            "JUPYTERLAB_WORKSPACES_DIR": f"{home}/workspaces",
        }
        command = [sys.executable, "-m", "retrylab", "lab", str(folder), "--no-browser", *options]
        log = Path(home, "log")
        with log.open("w") as output:
            process = subprocess.Popen(
                [*command, "--expose-app-in-browser"], env=env, stdout=output, stderr=output
            )
        try:
            deadline = time.monotonic() + 120
            while "is running at" not in log.read_text() or not list(Path(home).glob("*.html")):
                assert process.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            yield json.loads(next(Path(home).glob("jpserver-*.json")).read_text())
        finally:
            process.terminate()
            process.wait(60)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        no_lookups = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=BROWSER, args=[no_lookups])
        yield browser
        browser.close()


class Tab:
    """One browser tab. It keeps the requests that it blocked and the errors that scripts threw."""

    def __init__(self, browser, width=1280, height=900):
        self.page = browser.new_page(viewport={"width": width, "height": height})
        self.page.set_default_timeout(180_000)
        self.blocked, self.errors = [], []
        self.page.route(lambda url: not _is_loopback(url), self._block)
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))

    def _block(self, route):
        self.blocked.append(route.request.url)
        route.abort()

    def open(self, server, notebook=None):
        path = f"lab/tree/{notebook}?reset&" if notebook else "?"
        self.page.goto(f"{server['url']}{path}token={server['token']}")
        self.wait_for_kernel()
        return self

    def open_new(self, server, name, sources):
        kernel = {"name": "python3", "display_name": "Python 3"}
        write_notebook(Path(server["root_dir"], name), sources, kernelspec=kernel)
        return self.open(server, name)

    def wait_for_kernel(self):
        self.page.wait_for_function(
            f"""() => {{ const kernel = {PANEL}?.sessionContext?.session?.kernel;
                return kernel?.status === 'idle' && kernel.connectionStatus === 'connected' }}"""
        )

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }",
            [name, arguments],
        )

    def run_all(self):
        self.command("notebook:run-all-cells")
        self.wait_for_kernel()

    @property
    def explorers(self):
        return self.page.locator(".retrylab-explorer").all()

    def slider(self, explorer, name):
        label = self.page.get_by_text(name, exact=True)
        return explorer.locator(".widget-slider").filter(has=label).locator(".noUi-handle")

    def drag(self, handle, places):
        """With the mouse, and with no pauses. 0 is the slider's left end, and 1 its right."""
        handle.hover()
        track, mouse = handle.locator("xpath=../..").bounding_box(), self.page.mouse
        mouse.down()
        for place in places:
            mouse.move(track["x"] - 9 + place * (track["width"] + 18), track["y"], steps=15)
        mouse.up()

    def wait_for_chart(self, explorer):
        explorer.scroll_into_view_if_needed()
        expect(explorer.get_by_role("status")).not_to_contain_text("Loading", timeout=120_000)
        return explorer.locator(".retrylab-live svg.marks")

    def close(self):
        self.page.evaluate(f"async () => {{ await {PANEL}.sessionContext.shutdown() }}")
        self.page.close()


def _is_loopback(url):
    parts = urlsplit(url)
    return parts.scheme in ("blob", "data", "file") or parts.hostname in ("localhost", "127.0.0.1")
