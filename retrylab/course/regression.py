"""Write a notebook that fails when somebody makes a retry configuration worse."""

import math
import os
from pathlib import Path
from pprint import pformat

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from ..configs.facts import CallFacts, Facts
from ..configs.reviewing import Group, review
from ..core.durations import roughly
from ..core.files import write_whole
from .recording import recorded

_INTRODUCTION = """\
# Retry requirements

This notebook reads the real configuration, and asserts that it is no worse than when the notebook
was written. Run it in CI with `pytest --nbval`. Edit the limits to say what you really need.

Only the assertions can fail it. After a deliberate change, refresh the pictures with
`retrylab record`."""
_PICTURE = "rl.chart(rl.review({names[0]: config[names[0]].policy}))"


def write_regression_notebook(config: Path, out: Path, client: str, overwrite: bool) -> list[str]:
    """Returns the problems of the entries that are not understood, and so are not checked."""
    if out.suffix != ".ipynb":
        raise ValueError(f"{out} must end in .ipynb.")
    if out.exists() and not overwrite:
        raise ValueError(f"{out} already exists. Choose another name, or add --force.")
    result = review(config, client=client)
    groups = [group for group in result.groups if group.facts]
    if not groups:
        raise ValueError(f"{config} has no settings that a notebook could check.")
    out.parent.mkdir(parents=True, exist_ok=True)
    relative = Path(os.path.relpath(config.resolve(), out.parent.resolve())).as_posix()
    # Names from the config go only into code, and only through repr, so they stay text.
    load = f"config = rl.review(Path({relative!r}), client={client!r})"
    cells = [
        new_markdown_cell(_INTRODUCTION),
        new_code_cell(f"from pathlib import Path\n\nimport retrylab as rl\n\n{load}"),
    ]
    for number, group in enumerate(groups, start=1):
        picture = new_code_cell(_PICTURE, metadata={"tags": ["nbval-ignore-output"]})
        cells += [new_markdown_cell(f"## Policy {number}"), new_code_cell(_checks(group)), picture]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    write_whole(out, recorded(new_notebook(cells=cells, metadata=kernel), out.parent))
    return [finding.message for finding in result.findings if finding.severity == "error"]


def _checks(group: Group) -> str:
    assert group.facts is not None
    lines = [f"names = {pformat(group.names, width=90, compact=True)}", "", "for name in names:"]
    lines.append("    facts = config[name]")
    for value, test, limit, need in _requirements(group.facts):
        lines.append(f"    assert facts.{value} {test} {limit!r}, (")
        lines.append(f'        f"{{name}} must {need}, but {value} is {{facts.{value}}}"\n    )')
    return "\n".join(lines)


def _requirements(facts: Facts) -> list[tuple[str, str, object, str]]:
    outage, load = facts.longest_outage_ms, facts.amplification
    wanted: list[tuple[str, str, object, str]] = [
        ("longest_outage_ms", ">=", outage, f"outlast an outage of {roughly(outage)}"),
        ("amplification", "<=", load, f"cause at most {load:,}x the load"),
    ]
    if isinstance(facts, CallFacts):
        retried = 2 if facts.hang_attempts > 1 else 0
        wanted += [
            ("longest_ms", "<=", facts.longest_ms, f"end within {roughly(facts.longest_ms)}"),
            ("hang_attempts", ">=", retried, "retry a hang"),
            ("codes", "==", facts.codes, "retry the same codes"),
        ]
    else:
        deadline, kept = facts.policy.patience_ms, facts.poison_outcome == "dead_lettered"
        wanted.append(("policy.patience_ms", ">=", deadline, f"allow {roughly(deadline)} of work"))
        wanted += [("poison_outcome", "==", "dead_lettered", "keep a poison event")] * kept
    return [each for each in wanted if each[2] not in (0, math.inf)]  # those could never fail
