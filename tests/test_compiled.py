from tests.support import copy_project, python, replace_once

SAMPLE = """
import retrylab as rl
settings = rl.guide("total_4s").settings.replace(jitter="none")
print("elapsed", rl.sample(settings, rl.hang(), n=1).elapsed_ms[0])
"""


def test_the_cache_is_used_until_the_rule_changes(tmp_path):
    def run():
        return python("-c", SAMPLE, cwd=tmp_path, NUMBA_DEBUG_CACHE="1").stdout

    copy_project(tmp_path)
    assert "elapsed 4000" in run()
    assert "data loaded" in run()
    replace_once(tmp_path / "retrylab/core/rule.py", "rule.total - start", "rule.total")
    assert "elapsed 4100" in run()


def test_an_install_that_cannot_be_written_to_caches_in_the_home_folder(tmp_path):
    copy_project(tmp_path)
    # A file in the cache folder's place stops root as well, which permissions would not.
    for package in (tmp_path / "retrylab").rglob("__init__.py"):
        (package.parent / "__pycache__").touch()
    home = {name: str(tmp_path / "home") for name in ("HOME", "XDG_CACHE_HOME")}
    first, second = (
        python("-c", SAMPLE, cwd=tmp_path, NUMBA_DEBUG_CACHE="1", **home).stdout for _ in range(2)
    )
    assert "elapsed 4000" in first
    assert "data loaded" in second


def test_runs_as_plain_python_for_debugging():
    assert python("-c", SAMPLE, NUMBA_DISABLE_JIT="1").stdout == "elapsed 4000\n"
