"""Commands that make and export runs."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from app.cli.output import AsJson, Settings, given, remark, shown_progress

commands = typer.Typer()
export = typer.Typer(help="Export tokens and annotations.", no_args_is_help=True)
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
def search(
    run: int,
    where: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=VALUE", help="A filter, such as phone=v; see docs/exploring.md."
        ),
    ] = None,
) -> None:
    """Print the tokens of a run that match every filter, as TSV."""
    from app import scripting
    from app.explore.listing import TokenRecord
    from app.spreadsheets import to_csv

    rows = (
        (
            dict(token) | {"peaks": " ".join(f"{p.phone}:{p.probability}" for p in token.peaks)}
        ).values()
        for token in scripting.search(run, **given(where))
    )
    sys.stdout.write(to_csv(list(TokenRecord.model_fields), map(list, rows), delimiter="\t"))


@commands.command()
def compare(
    run: int,
    other: Annotated[int | None, typer.Argument(help="Another run.")] = None,
    first: Annotated[str, typer.Option(help="Or a group of learners, such as 'gender: f'.")] = "",
    second: Annotated[str, typer.Option(help="The group to compare it with.")] = "",
) -> None:
    """Print two runs, or two groups of one run's learners, cluster beside cluster, as TSV."""
    from app.database import get, reading
    from app.explore import comparing
    from app.runs.tables import Run

    with reading() as db:
        comparison = comparing.compare(db, get(db, Run, run), other, first, second)
    sys.stdout.write(comparing.comparison_tsv(comparison))


@export.command()
def annotations(corpus: str) -> None:
    """Print every label, comment and moved boundary of a corpus, as CSV."""
    from app.annotation.records import annotations_csv
    from app.corpora.service import named
    from app.database import reading

    with reading() as db:
        sys.stdout.write(annotations_csv(db, named(db, corpus)))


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
