"""The timeline explorer against `interact` with Altair's default renderer, in JupyterLab.

The peer draws a plainer chart of the same trace, and gets its scripts from loopback.
"""

from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from statistics import median
from tempfile import TemporaryDirectory
from threading import Thread

import vl_convert

from benchmarks._paint import describe, paint_times
from tests.browser import Tab, chromium, serve

OURS = """
import retrylab as rl
settings = rl.guide("total_5s").settings
rl.explore(rl.timeline(settings, {server}), controls=["total_timeout"])
"""
PEER = """
import altair as alt
from ipywidgets import interact
alt.renderers.enable("default", base_url="http://127.0.0.1:{port}")

@interact(total=(4000, 6000, 500))
def draw(total=5000):
    frame = rl.timeline(settings.replace(total_timeout=f"{{total}}ms"), {server}).to_frame()
    base = alt.Chart(frame.assign(waited=frame.start_ms - frame.wait_ms, total=total))
    rows = base.encode(y="number:O")
    return alt.layer(
        rows.mark_bar().encode(x="start_ms", x2="end_ms", color="code", tooltip="rpc_timeout_ms"),
        rows.mark_bar(height=6).encode(x="waited", x2="start_ms", tooltip="wait_ms"),
        rows.mark_text(align="left").encode(x="end_ms", text="code"),
        base.mark_rule().encode(x="total"),
    ).properties(width=480, height=210)
"""
BUNDLE = vl_convert.javascript_bundle().encode()


class Scripts(BaseHTTPRequestHandler):
    """Altair asks for Vega, Vega-Lite and Vega-Embed. The last answer holds all three."""

    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/javascript; charset=utf-8")
        self.end_headers()
        self.wfile.write(BUNDLE if "vega-embed" in self.path else b"")

    def log_message(self, *_: object) -> None:
        pass


def main() -> None:
    scripts = ThreadingHTTPServer(("127.0.0.1", 0), Scripts)
    Thread(target=scripts.serve_forever, daemon=True).start()
    with TemporaryDirectory() as folder, serve(folder) as lab, chromium() as browser:
        for number, server in enumerate(["rl.hang()", 'rl.reply("UNAVAILABLE", "10ms")']):
            sources = [
                text.format(server=server, port=scripts.server_port) for text in (OURS, PEER)
            ]
            tab = Tab(browser).open_new(lab, f"{number}.ipynb", sources)
            tab.run_all()
            areas = [tab.page.locator(name) for name in (".retrylab-explorer", ".widget-interact")]
            ours, peer = [], []
            for _ in range(3):
                for area, times in zip(areas, (ours, peer), strict=True):
                    times += paint_times(area, area.locator(".noUi-handle").first, 1, 12)[4:]
            ratio = median(peer) / median(ours)
            print(f"{server}: {describe(ours)}; peer {describe(peer)}; {ratio:.1f}x")
            tab.close()
    scripts.shutdown()
