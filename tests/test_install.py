"""The package carries the course, however it is installed. This environment lends the rest."""

import tomllib

import pytest
import yaml
from packaging.requirements import Requirement

from tests.support import LESSONS, ROOT, python

PIP = ("-m", "pip", "--quiet")
ALONE = ("--no-deps", "--no-build-isolation", "--no-index")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_runs_the_course_away_from_the_checkout(tmp_path, source):
    site, work = tmp_path / "où est l'install", tmp_path / "mön cours"
    if source == "wheel":
        python(*PIP, "wheel", *ALONE, "-w", tmp_path, ROOT)
        [what] = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        what = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this is not a git checkout")
    python(*PIP, "install", *ALONE, "--target", site, what)

    def installed(*arguments):
        return python(*arguments, cwd=work, PYTHONPATH=str(site)).stdout

    work.mkdir()
    installed("-m", "retrylab", "init", ".")
    assert [path.name for path in sorted(work.glob("*.ipynb"))] == [path.name for path in LESSONS]
    probe = "import retrylab as rl; print(rl.__file__, rl.solution('save_the_shop'))"
    assert installed("-c", probe).startswith(str(site))
    lesson = LESSONS[13 if source == "wheel" else 0].name
    assert "passed" in installed("-m", "pytest", "--nbval", "--nbval-current-env", lesson)


def test_the_conda_environment_asks_for_the_same_versions():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    *conda, pip = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    needs = {*project["dependencies"], f"python{project['requires-python']}", "pip"}
    assert set(map(Requirement, conda)) <= set(map(Requirement, needs))
    assert pip == {"pip": ["-e ."]}
