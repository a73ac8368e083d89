"""Commands for the review and for phoneme sets."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from app.cli.output import given, shown_progress

commands = typer.Typer()
eps = typer.Typer(help="Review candidates, and publish a phoneme set.", no_args_is_help=True)
commands.add_typer(eps, name="eps")

By = Annotated[str, typer.Option(help="Who decides, for the record.")]
Version = Annotated[int | None, typer.Option(help="The latest, unless given.")]


@eps.command()
def decide(
    run: int,
    cluster: int,
    decision: Annotated[str, typer.Argument(metavar="accepted|rejected|merged|undecided")],
    name: Annotated[str | None, typer.Option(help="If accepted: another name than p1_p2.")] = None,
    into: Annotated[int | None, typer.Option(help="If merged: the accepted cluster.")] = None,
    note: str | None = None,
    by: By = "command line",
) -> None:
    """Accept, reject, rename or merge a Group 3 cluster."""
    from app import scripting

    made = scripting.decide(
        run, cluster, decision, by, **given(None, name=name, into=into, note=note)
    )
    print(f"Cluster {cluster} is {made.decision}" + (f" as {made.name}" if made.name else ""))


@eps.command()
def publish(
    run: int,
    name: Annotated[str, typer.Option(help="A name that exists gets a new version.")],
    by: By = "command line",
) -> None:
    """Make a set of a run's accepted candidates and the categorical phones."""
    from app import scripting

    made = scripting.publish(run, name, by)
    print(f"{made.name}, version {made.version}: {len(made.members)} members")


@eps.command()
def label(name: str, corpus: str, version: Version = None) -> None:
    """Label another imported corpus with the set NAME."""
    from app import scripting

    with shown_progress() as progress:
        scripting.label(name, corpus, version, progress)
    print(f"{corpus} is labelled; export it with: phonoscope eps export --corpus")


@eps.command()
def export(
    name: str,
    file: Annotated[
        str,
        typer.Argument(
            help="table4.csv, table4.json, table4.tex, report.html, tokens.tsv, textgrids.zip,"
            " elan.zip, lexicon.txt or annotations.csv."
        ),
    ],
    corpus: Annotated[str | None, typer.Option(help="The set's own, unless given.")] = None,
    version: Version = None,
    out: Annotated[Path | None, typer.Option(help="Write here, and not to stdout.")] = None,
) -> None:
    """Print Table 4 of the set NAME, its report, or a corpus under its labels."""
    from app import scripting

    content = scripting.export_set(name, file, corpus, version)
    if out:
        out.write_bytes(content)
    else:
        sys.stdout.buffer.write(content)
