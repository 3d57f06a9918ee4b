"""The course as static pages, for those who cannot install anything."""

import html
import re
from pathlib import Path

import nbformat
from nbconvert import HTMLExporter
from nbformat.v4 import new_markdown_cell
from pygments.formatters import HtmlFormatter

from .checking import check_in, solution
from .workspace import lessons

_STYLE = """
body { font: 17px/1.55 system-ui, sans-serif; max-width: 52rem; margin: auto; padding: 1rem; }
nav { display: flex; gap: 1.5rem; justify-content: space-between; margin: 1.5rem 0; }
pre { font-size: 14px; overflow-x: auto; padding: 0.5rem 0.75rem; margin: 0.5rem 0; }
.highlight pre { background: #f4f4f4; }
img { max-width: 100%; height: auto; }
table { border-collapse: collapse; margin: 0.75rem 0; border: 0; }
td, th { padding: 0.2rem 0.7rem; border: 0; border-bottom: 1px solid #ccc; }
.prompt, .anchor-link { display: none; }
"""


def html_files(with_solutions: bool) -> dict[Path, str]:
    """Pages that need no script and no network."""
    notebooks = {path.stem: nbformat.read(path, as_version=4) for path in lessons()}
    titles = {
        name: nb.cells[0].source.splitlines()[0].lstrip("# ") for name, nb in notebooks.items()
    }

    def link(name: str, text: str = "") -> str:
        return f'<a href="{name}.html">{text}{html.escape(titles.get(name, ""))}</a>'

    names, exporter = list(notebooks), HTMLExporter(template_name="basic")
    contents = "".join(f"<li>{link(name)}</li>" for name in names)
    pages = {"index": ("retrylab", f"<h1>retrylab: a course on retries</h1><ul>{contents}</ul>")}
    for place, (name, notebook) in enumerate(notebooks.items()):
        for index, cell in reversed(list(enumerate(notebook.cells))):
            if with_solutions and (found := check_in(cell)):
                code = solution(found[1])._repr_markdown_()
                folded = f"<details><summary>A solution</summary>\n\n{code}\n\n</details>"
                notebook.cells.insert(index + 1, new_markdown_cell(folded))
        body = re.sub(
            r'href="(\w+)\.ipynb"', r'href="\1.html"', exporter.from_notebook_node(notebook)[0]
        )
        before = [link(other, "← ") for other in names[max(place - 1, 0) : place]]
        after = [link(other, "Next: ") for other in names[place + 1 : place + 2]]
        nav = f"<nav>{''.join([*before, link('index', 'Contents'), *after])}</nav>"
        pages[name] = titles[name], f"{nav}<main>{body}</main>{nav}"

    head = '<!doctype html><html lang="en"><meta charset="utf-8">'
    head += '<meta name="viewport" content="width=device-width">'
    head += '<link rel="stylesheet" href="style.css">'
    files = {
        f"{n}.html": f"{head}<title>{html.escape(t)}</title>{body}</html>"
        for n, (t, body) in pages.items()
    }
    files["style.css"] = HtmlFormatter().get_style_defs(".highlight") + _STYLE
    return {Path(name): text for name, text in files.items()}
