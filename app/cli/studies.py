"""Commands for votes."""

import json
from pathlib import Path
from typing import Annotated

import typer

from app.cli.output import AsJson, remark

commands = typer.Typer()


@commands.command()
def tally(
    votes: Annotated[
        Path, typer.Argument(help="A table of listener, candidate, clip, role and choice.")
    ],
    as_json: AsJson = False,
) -> None:
    """Print Table 3, with intervals and verdicts, for a table of votes."""
    from dataclasses import asdict

    from phonoscope.listening import tally as counting
    from phonoscope.listening.votes import CHOICES, read_votes

    sheet = read_votes(votes)
    tallies = counting.tally(sheet.votes)
    for cause, rows in sheet.set_aside.items():
        remark(f"Rows not counted ({cause}): {rows}")
    if twice := sheet.clips_in_two_roles:
        remark(
            f"Clip names under two roles, counted as a different clip in each: {len(twice)},"
            f" such as {twice[0]}"
        )
    if as_json:
        report = {
            "synthetic": sheet.synthetic,
            "votes": len(sheet.votes),
            "set_aside": sheet.set_aside,
        }
        print(json.dumps(report | {"candidates": [asdict(each) for each in tallies]}, indent=2))
        return
    if sheet.synthetic:
        print("The clips are synthetic speech.")
    for each in tallies:
        print(f"{each.name}: {each.verdict}. {each.reason}")
        print(f"  {'clips':<10}" + "".join(f"{choice:>22}" for choice in CHOICES))
        for role, shares in each.proportions.items():
            cells = (
                f"{shares[c]:.1%} ({low:.1%}-{high:.1%})"
                for c, (low, high) in each.intervals[role].items()
            )
            print(f"  {role:<10}" + "".join(f"{cell:>22}" for cell in cells))
