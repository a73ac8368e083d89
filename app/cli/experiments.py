"""The command for the experiments of Lee et al."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from app.cli.output import AsJson, Settings, given, remark, shown_progress

commands = typer.Typer()


@commands.command()
def experiment(
    training: Annotated[str, typer.Argument(help="The corpus of learners that trains and tunes.")],
    test: Annotated[str, typer.Argument(help="A corpus of other learners, to report on.")],
    native: Annotated[list[str], typer.Option(help="A native corpus; repeat for more.")],
    labels: Annotated[Path, typer.Option(help="Labels of the words of both corpora.")],
    figures: Annotated[
        Path | None, typer.Option(help="Also draw Figures 1 and 2 in this folder.")
    ] = None,
    settings: Settings = None,
    as_json: AsJson = False,
) -> None:
    """Print Lee et al.'s Table 2 as CSV. If stopped, the same command goes on where it was."""
    from app import scripting
    from app.experiments.report import table2_csv
    from app.web.pages import render

    if figures:
        figures.mkdir(parents=True, exist_ok=True)
    with shown_progress() as progress:
        report = scripting.experiment(training, test, native, labels, progress, **given(settings))
    sys.stdout.write(report.model_dump_json(indent=2) + "\n" if as_json else table2_csv(report))
    for problem in report.problems:
        remark(f"Labels not used: {problem.file}: {problem.reason}")
    if report.labelled_elsewhere:
        remark(f"Labelled utterances that neither corpus has: {report.labelled_elsewhere:,}")
    if figures:
        for name in ("figure1.svg", "figure2.svg"):
            (figures / name).write_text(render(f"experiments/{name}", report=report), "utf-8")
