"""The `retrylab` command."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path

from .core.files import write_whole
from .course.workspace import FIRST_LESSON, copy_course, set_aside
from .head_start import import_jsonschema

# Each of these would reach for the internet, which a classroom may lack.
OFFLINE_OPTIONS = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
# JupyterLab's token and loopback address stay as they are. A container often has only root.
_LAB_OPTIONS = [f"--LabApp.default_url=/lab/tree/{FIRST_LESSON}", "--allow-root", *OFFLINE_OPTIONS]


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows pipe cannot take every character
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = _parser().parse_args(_mark_jupyter_options(sys.argv[1:] if argv is None else argv))
    if arguments.run in (_lab, _export, _record) or getattr(arguments, "notebook", None):
        import_jsonschema()
    try:
        return int(arguments.run(arguments))
    except (OSError, ValueError) as error:
        print(f"retrylab: {error}", file=sys.stderr)
        return 2


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("retrylab", description="A JupyterLab course on retries.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    lab = commands.add_parser(
        "lab",
        help="open the course in JupyterLab",
        description="Copy missing lessons into FOLDER, and open the first in JupyterLab.",
        epilog="Options after FOLDER go to JupyterLab, for example --port 8899 --no-browser.",
    )
    lab.add_argument(
        "folder", nargs="?", type=_path, default="retrylab-course", help="default: %(default)s"
    )
    lab.add_argument("--jupyter", nargs=argparse.REMAINDER, default=[], help=argparse.SUPPRESS)
    lab.set_defaults(run=_lab)

    init = commands.add_parser("init", help="copy the lessons and data into a folder")
    init.add_argument("folder", type=_path)
    init.add_argument("--reset", metavar="LESSON", help="start one afresh, and keep the old copy")
    init.set_defaults(run=_init)

    doctor = commands.add_parser("doctor", help="check this installation, and warm it up")
    doctor.set_defaults(run=_doctor)

    export = commands.add_parser("export", help="write the course as static HTML")
    export.add_argument("folder", nargs="?", type=_path, default="retrylab-export")
    form = export.add_mutually_exclusive_group()
    form.add_argument("--solutions", action="store_true", help="include the solutions")
    form.add_argument("--nbgrader", action="store_true", help="write an nbgrader course instead")
    export.add_argument("--force", action="store_true", help="replace files that are there")
    export.set_defaults(run=_export)

    review = commands.add_parser(
        "review",
        help="say what a retry configuration will do",
        epilog="Exit status: 0 if there are no warnings, 1 if there are, 2 if something was not "
        "understood. With --notebook, warnings do not count.",
    )
    review.add_argument("files", nargs="+", type=_path, metavar="FILE")
    review.add_argument("--format", choices=["text", "json"], default="text")
    review.add_argument(
        "--client", choices=["java", "grpc"], default="java", help="who reads a service config"
    )
    review.add_argument("--handler-time", metavar="TIME", help="your slowest handler's, like 45s")
    review.add_argument(
        "--allow", action="append", default=[], metavar="RULE", help="do not fail on this warning"
    )
    review.add_argument("--notebook", type=_path, help="write a regression notebook here")
    review.add_argument("--force", action="store_true", help="let --notebook replace a file")
    review.set_defaults(run=_review)

    record = commands.add_parser("record", help="run notebooks and store their outputs in them")
    record.add_argument("paths", nargs="+", type=_path, help="notebooks, or folders of them")
    record.set_defaults(run=_record)
    return parser


def _path(text: str) -> Path:
    if not text:  # an unset shell variable would otherwise mean the current folder
        raise argparse.ArgumentTypeError("the path is empty.")
    return Path(text)


def _mark_jupyter_options(argv: Sequence[str]) -> list[str]:
    """Otherwise the 8899 of `lab --port 8899` would be taken for the folder."""
    options = [i for i, word in enumerate(argv) if word.startswith("-")]
    if not options or argv[0] != "lab" or argv[options[0]] in ("-h", "--help"):
        return list(argv)
    return [*argv[: options[0]], "--jupyter", *argv[options[0] :]]


def _lab(arguments: argparse.Namespace) -> int:
    from jupyterlab.labapp import LabApp

    folder = arguments.folder.resolve()
    copy_course(folder)
    print(f"Your copy of the lessons is in {folder}", flush=True)
    options = [f"--ServerApp.root_dir={folder}", *_LAB_OPTIONS, *arguments.jupyter]
    LabApp.launch_instance(options)  # type: ignore[no-untyped-call]
    return 0


def _init(arguments: argparse.Namespace) -> int:
    if arguments.reset is not None and (old := set_aside(arguments.folder, arguments.reset)):
        print(f"Your old copy is now {old}")
    print(f"Added {copy_course(arguments.folder)} files to {arguments.folder}")
    return 0


def _doctor(_: argparse.Namespace) -> int:
    from .doctor import doctor

    return 0 if doctor() else 1


def _export(arguments: argparse.Namespace) -> int:
    from .course.grading import nbgrader_files
    from .course.static_edition import html_files

    files = nbgrader_files() if arguments.nbgrader else html_files(arguments.solutions)
    for name in files:
        if (arguments.folder / name).exists() and not arguments.force:
            raise ValueError(f"{arguments.folder / name} exists. Use another folder, or --force.")
    for name, text in files.items():
        write_whole(arguments.folder / name, text)
    print(f"Wrote {len(files)} files to {arguments.folder}")
    return 0


def _review(arguments: argparse.Namespace) -> int:
    from .configs.report import as_json
    from .configs.reviewing import review

    if arguments.notebook:
        from .course.regression import write_regression_notebook

        if len(arguments.files) > 1:
            raise ValueError("--notebook takes one FILE.")
        unchecked = write_regression_notebook(
            arguments.files[0], arguments.notebook, arguments.client, arguments.force
        )
        print(f"Wrote {arguments.notebook}. Check it with pytest --nbval.")
        for problem in unchecked:
            print(f"Left out: {problem!r}", file=sys.stderr)
        return 2 if unchecked else 0
    result = review(arguments.files, client=arguments.client, handler_time=arguments.handler_time)
    print(as_json(result) if arguments.format == "json" else result)
    warned = any(f.severity == "warning" and f.rule not in arguments.allow for f in result.findings)
    return 2 if result.count("error") else int(warned)


def _record(arguments: argparse.Namespace) -> int:
    from nbclient.exceptions import CellExecutionError

    from .course.recording import record

    for path in arguments.paths:
        notebooks = sorted(path.glob("*.ipynb")) if path.is_dir() else [path]
        if not notebooks:
            raise ValueError(f"{path} holds no notebooks.")
        for notebook in notebooks:
            try:
                record(notebook)
            except CellExecutionError as error:
                raise ValueError(f"{notebook} is unchanged, as a cell failed.\n{error}") from error
            print(f"Recorded {notebook}", flush=True)
    return 0
