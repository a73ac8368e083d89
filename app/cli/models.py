"""Commands for other models than the default."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from app.cli.output import AsJson, Settings, given, remark, shown_progress

commands = typer.Typer()


@commands.command()
def train(
    name: str,
    corpus: Annotated[list[str], typer.Option(help="A native or learner corpus; repeat for more.")],
    kind: Annotated[
        str | None, typer.Option(metavar="apm|dnn|lstm|dbn", help="The APM, unless given.")
    ] = None,
    layers: Annotated[int | None, typer.Option(help="The paper's, unless given.")] = None,
    units: Annotated[int | None, typer.Option(help="The paper's, unless given.")] = None,
    seed: int | None = None,
    settings: Settings = None,
    as_json: AsJson = False,
) -> None:
    """Train one of the papers' models. If stopped, the same command goes on from the last epoch."""
    from dataclasses import asdict

    from app import scripting

    with shown_progress() as progress:
        model = scripting.train(
            name,
            corpus,
            progress,
            **given(settings, kind=kind, layers=layers, units=units, seed=seed),
        )
    if as_json:
        print(
            json.dumps(
                {"model": model.name, "recipe": model.recipe, **asdict(model.card)}, indent=2
            )
        )
        return
    print(
        f"{model.name}: {model.description}, {len(model.card.curve)}"
        f" epochs{' (on synthetic speech)' if model.synthetic else ''}"
    )
    for use in model.card.data:
        print(f"Frame accuracy on held-out speakers of {use.corpus}: {use.accuracy:.1%}")
    for pair, share in model.card.wrong_phone.items():
        print(f"Wrong-phone test, {pair}: {share:.0%}")
    if model.card.is_deaf:
        remark("This model copies the phones that it is told. Do not discover with it.")


@commands.command()
def posteriorgrams(
    corpus: str,
    path: Annotated[
        Path, typer.Argument(help="An .npz or .ark file, or a folder of <utterance>.npy.")
    ],
    model: Annotated[
        str, typer.Option(help="What to call their model; use one name for learners and natives.")
    ],
    phones: Annotated[
        str, typer.Option(help="The columns' phones: a file, or a built-in phone set.")
    ],
    frame_rate: Annotated[float, typer.Option(help="Frames a second.")],
) -> None:
    """Bring posteriorgrams that were made elsewhere for an imported corpus."""
    from app import scripting

    with shown_progress() as progress:
        unused = scripting.import_posteriorgrams(corpus, path, model, phones, frame_rate, progress)
    if unused:
        remark(f"Not used, since {corpus} has no such utterance: {', '.join(unused)}")
    print(f"{corpus} now has posteriorgrams of {model}")


@commands.command()
def sweep(
    corpus: str,
    model: Annotated[
        list[str] | None,
        typer.Option(help="Repeat for each model; the default model, unless given."),
    ] = None,
    k: Annotated[
        list[int] | None, typer.Option(help="Repeat for each; 70 to 120, unless given.")
    ] = None,
    plot: Annotated[Path | None, typer.Option(help="Also draw it in this SVG file.")] = None,
    settings: Settings = None,
    as_json: AsJson = False,
) -> None:
    """Print the paper's Table 1 as CSV: the Davies-Bouldin index for each feature and k."""
    from app import scripting
    from app.models.table1 import table1_csv
    from app.web.pages import render

    with shown_progress() as progress:
        table = scripting.sweep(corpus, progress, **given(settings, models=model, ks=k))
    sys.stdout.write(table.model_dump_json(indent=2) + "\n" if as_json else table1_csv(table))
    if plot:
        plot.write_text(render("figures/table1.svg", table=table), encoding="utf-8")
