"""Commands that read recordings."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.output import AsJson, remark, shown_progress

if TYPE_CHECKING:
    from phonoscope.corpus.listing import Problem

commands = typer.Typer()

Source = Annotated[
    Path, typer.Argument(help="A folder, a Kaldi data folder, a zip or one recording.")
]
Lexicon = Annotated[
    Path | None, typer.Option(help="Lines of WORD PHONE..., which override the dictionary.")
]
Pronunciations = Annotated[
    Path | None,
    typer.Option(help="Lines of UTTERANCE.WORD_INDEX PHONE..., as in speechocean762's text-phone."),
]


@commands.command("import")
def import_corpus(
    path: Source,
    name: Annotated[str, typer.Option(help="What to call the corpus.")],
    native: Annotated[bool, typer.Option("--native", help="The speakers are native.")] = False,
    synthetic: Annotated[
        bool, typer.Option("--synthetic", help="The speech is synthesised; label it so everywhere.")
    ] = False,
    lexicon: Lexicon = None,
    pronunciations: Pronunciations = None,
    phone_set: Annotated[
        str,
        typer.Option(
            help="Of the corpus's own labels: arpabet, timit61, timit48, timit39 or a file."
        ),
    ] = "arpabet",
    as_json: AsJson = False,
) -> None:
    """Import and align a corpus."""
    from app import scripting
    from app.web.formats import count, duration

    with shown_progress() as progress:
        report = scripting.import_corpus(
            path,
            name,
            progress,
            native=native,
            synthetic=synthetic,
            lexicon=lexicon,
            pronunciations=pronunciations,
            phone_set=phone_set,
        )
    if as_json:
        print(report.model_dump_json(indent=2))
        return
    _remark_on(
        report.problems, report.unknown_words, report.not_in_pronunciations, report.other_files
    )
    print(
        f"{name}: {count(report.utterances, 'utterance')}, {count(report.speakers, 'speaker')},"
        f" {duration(report.seconds)}, {count(len(report.problems), 'problem')}"
    )


@commands.command()
def align(
    path: Source,
    out: Annotated[Path, typer.Option(help="Folder for the TextGrids.")],
    lexicon: Lexicon = None,
    pronunciations: Pronunciations = None,
) -> None:
    """Write one TextGrid of words and phones for each utterance, importing nothing."""
    from app.corpora.importing import make_aligner, nothing_usable
    from phonoscope.corpus.scan import open_corpus
    from phonoscope.errors import PhonoscopeError
    from phonoscope.tiers import file_for, write_textgrid

    aligner, written = make_aligner(lexicon, pronunciations), 0
    with open_corpus(path) as listing, shown_progress() as progress:
        for utterance in listing.utterances:
            target = file_for(out, utterance.name)
            if target.exists() and out.samefile(utterance.recording.parent):
                raise PhonoscopeError(
                    f"{target} is one of the corpus's own files; choose another --out"
                )
        for each in aligner.align_corpus(listing, progress):
            write_textgrid(
                out, each.utterance.name, (each.utterance.start, each.end), each.alignment
            )
            written += 1
    if not written:
        raise nothing_usable(listing)
    generated = {word: " ".join(phones) for word, phones in aligner.lexicon.generated.items()}
    _remark_on(listing.problems, generated, aligner.not_given, listing.other_files)
    print(f"{written} TextGrids in {out}")


def _remark_on(
    problems: Sequence["Problem"],
    unknown_words: Mapping[str, str],
    not_given: Sequence[str],
    other_files: Sequence[str],
) -> None:
    for word, phones in unknown_words.items():
        remark(f"Not in the dictionary: {word}, taken as {phones}")
    for name in not_given:
        remark(f"Not in the pronunciations, so aligned from the dictionary: {name}")
    if other_files:
        remark(f"Neither recordings nor transcripts: {', '.join(other_files)}")
    for problem in problems:
        remark(f"Not used: {problem.file}: {problem.reason}")
