"""Check that the course can run here, and do its slow first-time work now."""

import json
import sys
from collections.abc import Callable
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

_PIP = f'"{sys.executable}" -m pip install'


class Unwell(Exception):
    pass


def _versions() -> str:
    needs = [Requirement(line) for line in metadata.requires("retrylab") or []]
    for need in (need for need in needs if need.marker is None):
        try:
            have = metadata.version(need.name)
        except metadata.PackageNotFoundError:
            raise Unwell(f"{need.name} is not installed") from None
        if not need.specifier.contains(have, prereleases=True):
            raise Unwell(f"{need.name} is {have}, and {need} is needed")
    return f"Python {sys.version.split()[0]}, JupyterLab {metadata.version('jupyterlab')}"


def _kernel() -> str:
    from jupyter_client.manager import start_new_kernel

    manager, client = start_new_kernel(kernel_name="python3", extra_arguments=["--log-level=ERROR"])
    try:
        code = f"import sys, retrylab; assert sys.prefix == {sys.prefix!r}"
        reply = client.execute_interactive(code, timeout=60, output_hook=lambda _: None)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    if reply["content"]["status"] != "ok":
        raise Unwell("the kernel called python3 belongs to another Python")
    return "it starts, and finds retrylab"


def _extensions() -> str:
    from jupyter_core.paths import jupyter_config_path, jupyter_path

    configs = [Path(folder, "labconfig", "page_config.json") for folder in jupyter_config_path()]
    disabled: dict[str, bool] = {}
    for config in filter(Path.is_file, reversed(configs)):
        disabled |= json.loads(config.read_bytes()).get("disabledExtensions", {})
    for name in ("@jupyter-widgets/jupyterlab-manager", "anywidget"):
        if not any(Path(folder, name).is_dir() for folder in jupyter_path("labextensions")):
            raise Unwell(f"JupyterLab cannot find {name}")
        if disabled.get(name):
            raise Unwell(f"{name} is disabled; run: jupyter labextension enable {name}")
    return "ipywidgets and anywidget are enabled"


def _charts() -> str:
    import retrylab as rl

    trace = rl.timeline(rl.guide("total_5s").settings, rl.hang())
    rl.explore(trace)
    return f"drew {len(rl.chart(trace).png()) // 1000} kB with no network"


def _compiler() -> str:
    import retrylab as rl

    settings = rl.RetrySettings(max_attempts=2)
    rl.sample(settings, rl.reply("OK"), n=1)
    rl.storm(settings, herd=1)
    rl.contention({"any": settings}, [1])
    return "the simulations are compiled"


_CHECKS: dict[str, tuple[Callable[[], str], str]] = {
    "Versions": (_versions, f"install retrylab again, with {_PIP}"),
    "Kernel": (_kernel, f'"{sys.executable}" -m ipykernel install --sys-prefix'),
    "Widgets": (_extensions, f"{_PIP} --force-reinstall jupyterlab_widgets anywidget"),
    "Charts": (_charts, f"{_PIP} --force-reinstall altair vl-convert-python"),
    "Compiler": (_compiler, f"set NUMBA_CACHE_DIR to a folder of your own, or {_PIP} -U numba"),
}


def doctor() -> bool:
    """Print a line for each check, and say whether all passed."""
    well = True
    for name, (check, fix) in _CHECKS.items():
        try:
            print(f"ok      {name}: {check()}", flush=True)
        except Exception as error:  # whatever went wrong, the other checks still have to run
            well = False
            print(f"FAILED  {name}: {error}\n        Fix: {fix}", flush=True)
    return well
