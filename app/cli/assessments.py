"""Commands that score pronunciation, and that train detectors."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from app.cli.corpora import Lexicon, Pronunciations, Source, remark_on
from app.cli.output import AsJson, given, remark, shown_progress

commands = typer.Typer()
detector = typer.Typer(help="Train detectors on your own labels.", no_args_is_help=True)
commands.add_typer(detector, name="detector")

PhonemeSet = Annotated[
    str | None, typer.Option(help="Let heard_as be a member of this set, such as n_l.")
]
SetVersion = Annotated[int | None, typer.Option(help="The latest, unless given.")]
Detector = Annotated[
    str | None, typer.Option("--detector", help="Flag with this detector of your own.")
]
Teachers = Annotated[
    Path | None,
    typer.Option(help="For a comparison: native recordings with word times, as for import."),
]


@commands.command()
def assess(
    path: Source,
    text: Annotated[
        str | None, typer.Option(help="What one recording says, in place of a transcript file.")
    ] = None,
    pronunciations: Pronunciations = None,
    lexicon: Lexicon = None,
    phoneme_set: PhonemeSet = None,
    set_version: SetVersion = None,
    detector_name: Detector = None,
    teachers: Teachers = None,
    as_json: AsJson = False,
) -> None:
    """Score each phone and flag each word, as a TSV table. Nothing is imported or stored."""
    from app.assessments.assessing import assess_path
    from app.assessments.records import AssessReport, PathRequest, UtteranceResult
    from app.assessments.sheets import tsv_part
    from app.corpora.sources import nothing_usable
    from phonoscope.corpus.listing import Listing

    request = PathRequest(
        path=path,
        text=text,
        pronunciations=pronunciations,
        lexicon=lexicon,
        phoneme_set=phoneme_set,
        set_version=set_version,
        detector=detector_name,
        teachers=teachers,
    )
    utterances: list[UtteranceResult] = []
    scored = 0

    def take(result: UtteranceResult) -> None:
        nonlocal scored
        if as_json:
            utterances.append(result)
        else:
            print(tsv_part(result, is_first=not scored), end="", flush=True)
        scored += 1

    with shown_progress() as progress:
        remarks = assess_path(request, take, progress)
    # The failure below names one recording's cause, and each deserves its own.
    if scored or len(remarks.problems) > 1:
        remark_on(remarks)
    if not scored:
        raise nothing_usable(Listing(path, problems=remarks.problems))
    if as_json:
        print(AssessReport(utterances=utterances, **dict(remarks)).model_dump_json(indent=2))


@commands.command()
def patterns(
    corpus: str,
    phoneme_set: PhonemeSet = None,
    set_version: SetVersion = None,
    detector_name: Detector = None,
    as_json: AsJson = False,
) -> None:
    """Assess an imported corpus, and print its group's and its speakers' error patterns."""
    from app import scripting
    from app.assessments.patterns import patterns_tsv

    with shown_progress() as progress:
        found = scripting.assess_corpus(
            corpus,
            progress,
            phoneme_set=phoneme_set,
            set_version=set_version,
            detector=detector_name,
        )
    if found.synthetic:
        remark("This corpus is synthetic speech.")
    sys.stdout.write(found.model_dump_json(indent=2) + "\n" if as_json else patterns_tsv(found))


@detector.command("train")
def train_detector(
    name: str,
    labels: Annotated[
        Path,
        typer.Option(help="A table, scores.json, or a folder or zip of tables or TextGrids."),
    ],
    corpus: Annotated[str | None, typer.Option(help="The students: an imported corpus.")] = None,
    path: Annotated[Path | None, typer.Option(help="Or recordings, as for import.")] = None,
    kind: Annotated[str | None, typer.Option(help="assessor (default) or comparison.")] = None,
    unit: Annotated[str | None, typer.Option(help="word (default) or phone.")] = None,
    frames: Annotated[
        str | None, typer.Option(help="For a comparison: mfcc (default), gaussian or a model.")
    ] = None,
    teachers: Teachers = None,
    pronunciations: Pronunciations = None,
    lexicon: Lexicon = None,
    synthetic: Annotated[
        bool, typer.Option("--synthetic", help="The recordings at --path are synthesised.")
    ] = False,
    held_out: Annotated[float | None, typer.Option(help="Share of speakers to measure on.")] = None,
    seed: int | None = None,
    as_json: AsJson = False,
) -> None:
    """Train a detector, and measure it on held-out speakers."""
    from app import scripting
    from app.detectors.summary import caveats, summary

    options = given(
        None,
        corpus=corpus,
        path=path,
        kind=kind,
        unit=unit,
        frames=frames,
        teachers=teachers,
        pronunciations=pronunciations,
        lexicon=lexicon,
        synthetic=synthetic,
        held_out=held_out,
        seed=seed,
    )
    with shown_progress() as progress:
        made = scripting.train_detector(name, labels, progress, **options)
    for problem in made.report.problems:
        remark(f"Not used: {problem.file}: {problem.reason}")
    for caveat in caveats(made):
        remark(caveat)
    print(made.model_dump_json(indent=2) if as_json else summary(made))


@detector.command("list")
def list_detectors() -> None:
    """Print each detector's precision, recall and F."""
    from app.database import reading
    from app.detectors.requests import DetectorRecord
    from app.detectors.service import all_detectors
    from app.detectors.summary import summary

    with reading() as db:
        for each in all_detectors(db):
            print(summary(DetectorRecord.model_validate(each)))
