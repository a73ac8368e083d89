"""Commands that make and export runs."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from app.cli.output import AsJson, Settings, given, remark, shown_progress

commands = typer.Typer()
export = typer.Typer(help="Export a run's tokens.", no_args_is_help=True)
commands.add_typer(export, name="export")


@commands.command()
def discover(
    corpus: str,
    native: Annotated[
        str | None, typer.Option(help="A native corpus, in place of the shipped reference.")
    ] = None,
    model: Annotated[str | None, typer.Option(help="Any but the default needs --native.")] = None,
    unit: Annotated[
        str | None,
        typer.Option(metavar="segment|frame", help="Whole phones, or frames as in the paper."),
    ] = None,
    k: Annotated[int | None, typer.Option(help="Number of clusters.")] = None,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same result.")] = None,
    settings: Settings = None,
    as_json: AsJson = False,
) -> None:
    """Cluster a corpus and list its candidates."""
    from app import scripting
    from app.runs.service import in_reading_order

    with shown_progress() as progress:
        report = scripting.discover(
            corpus,
            progress,
            **given(settings, native=native, model=model, unit=unit, k=k, seed=seed),
        )
    if as_json:
        print(report.model_dump_json(indent=2))
        return
    candidates = [finding for finding in in_reading_order(report.clusters) if finding.candidate]
    groups = ", ".join(
        f"{sum(each.group == group for each in report.clusters)} in Group {group}"
        for group in (1, 2, 3)
    )
    print(
        f"Run {report.run}{' (synthetic speech)' if report.synthetic else ''}: DBI"
        f" {report.dbi:.2f}; clusters: {groups}; candidates: {len(candidates)}"
    )
    for finding in candidates:
        print(
            f"{finding.rank:>3}  {finding.name:<8} cluster {finding.id:<3} {finding.size:>6} "
            f" {finding.reason}"
        )
    if not candidates:
        remark(
            "No cluster has enough evidence. The run's page and --json give the reason for each."
        )


@commands.command()
def compare(first: int, second: int) -> None:
    """List the candidate pairs of two runs side by side, with their tokens in each, as TSV."""
    from app.database import get, reading
    from app.runs.service import candidate_pairs
    from app.runs.tables import Run
    from app.spreadsheets import to_csv

    with reading() as db:
        a, b = (candidate_pairs(get(db, Run, run)) for run in (first, second))
    rows = ((pair, a.get(pair, 0), b.get(pair, 0), pair in a and pair in b) for pair in a | b)
    sys.stdout.write(to_csv(("pair", "first", "second", "both"), rows, delimiter="\t"))


@export.command()
def tokens(run: int) -> None:
    """Print every token with its cluster, as TSV."""
    from app.database import get, reading
    from app.runs.exports import tokens_tsv
    from app.runs.tables import Run

    with reading() as db:
        sys.stdout.write(tokens_tsv(db, get(db, Run, run)))


@export.command()
def textgrids(
    run: int, out: Annotated[Path, typer.Option(help="Folder for the TextGrids.")]
) -> None:
    """Write one TextGrid of words, phones and clusters for each utterance."""
    from app.database import get, reading
    from app.runs.exports import write_textgrids
    from app.runs.tables import Run

    with reading() as db:
        print(f"{len(write_textgrids(db, get(db, Run, run), out))} TextGrids in {out}")
