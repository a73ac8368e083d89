"""The entry point. Commands import what they need when they run, so that --help is quick."""

import gc
import os
import sys

import typer

from app.cli import (
    accounts,
    assessments,
    corpora,
    custody,
    experiments,
    models,
    phoneme_sets,
    runs,
    service,
    studies,
)

cli = typer.Typer(
    help="Find, hear and test the sounds that language learners make between native phonemes.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for group in (
    service,
    corpora,
    runs,
    models,
    studies,
    phoneme_sets,
    assessments,
    experiments,
    accounts,
    custody,
):
    cli.add_typer(group.commands)


def main() -> None:
    # Imports and long lists of rows make many objects, and hardly any garbage.
    gc.set_threshold(50_000)
    try:
        cli()
    except Exception as error:
        if os.environ.get("PHONOSCOPE_DEBUG"):
            raise
        from app.errors import one_line

        print(f"phonoscope: {one_line(error)}", file=sys.stderr)
        sys.exit(1)
