"""Commands that read recordings."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli.output import AsJson, remark, shown_progress

if TYPE_CHECKING:
    from app.corpora.requests import Remarks

commands = typer.Typer()

Source = Annotated[
    Path, typer.Argument(help="A folder, a Kaldi data folder, a zip, a manifest or one recording.")
]
Lexicon = Annotated[
    Path | None, typer.Option(help="Lines of WORD PHONE..., which override the dictionary.")
]
Pronunciations = Annotated[
    Path | None,
    typer.Option(help="Lines of UTTERANCE.WORD_INDEX PHONE..., as in speechocean762's text-phone."),
]
PhoneSet = Annotated[
    str,
    typer.Option(help="Of the corpus's own labels: arpabet, timit61, timit48, timit39 or a file."),
]
Tiers = Annotated[
    list[str] | None,
    typer.Option(
        help="NAME=ROLE or NAME=ROLE:SPEAKER, where ROLE is utterances, words, phones or ignore."
        " May be repeated."
    ),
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
    phone_set: PhoneSet = "arpabet",
    tier: Tiers = None,
    preview: Annotated[
        bool, typer.Option("--preview", help="Only say what would be imported.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Import and align a corpus. Under a name that is in use, add what is new."""
    from app import scripting
    from app.corpora.previewing import look_over
    from app.corpora.requests import Findings, ImportRequest
    from app.web.formats import count, duration

    options: dict[str, Any] = {
        "native": native,
        "synthetic": synthetic,
        "lexicon": lexicon,
        "pronunciations": pronunciations,
        "phone_set": phone_set,
        "tiers": _choices(tier),
    }
    with shown_progress() as progress:
        report = (
            look_over(ImportRequest(path=path, name=name, **options), progress)
            if preview
            else scripting.import_corpus(path, name, progress, **options)
        )
    if as_json:
        print(report.model_dump_json(indent=2))
        return
    remark_on(report)
    if isinstance(report, Findings):
        speakers, note = len(report.speakers), f"; a preview, with {report.checked} aligned"
    else:
        speakers, note = report.speakers, f"; {report.added} added" * (report.added is not None)
    if report.already_imported:
        note += f"; {report.already_imported} already there"
    print(
        f"{name}: {count(report.utterances, 'utterance')}, {count(speakers, 'speaker')},"
        f" {duration(report.seconds)}, {count(len(report.problems), 'problem')}{note}"
    )


@commands.command()
def align(
    path: Source,
    out: Annotated[Path, typer.Option(help="Folder for the TextGrids.")],
    lexicon: Lexicon = None,
    pronunciations: Pronunciations = None,
    tier: Tiers = None,
) -> None:
    """Write one TextGrid of words and phones for each utterance, importing nothing."""
    from app.corpora.sources import make_aligner, nothing_usable, remarks_on
    from phonoscope.corpus.scan import open_corpus
    from phonoscope.errors import PhonoscopeError
    from phonoscope.tiers import file_for, tiers_of, write_tiers

    aligner, written = make_aligner(lexicon, pronunciations), 0
    with open_corpus(path, tiers=_choices(tier)) as listing, shown_progress() as progress:
        for utterance in listing.utterances:
            target = file_for(out, utterance.name)
            if target.exists() and (
                out.samefile(utterance.recording.parent) or target.absolute() in listing.claimed
            ):
                raise PhonoscopeError(
                    f"{target} is one of the corpus's own files; choose another --out"
                )
        for each in aligner.align_corpus(listing, progress, doubtful=True):
            source, tiers = each.utterance, tiers_of(each.alignment, {})
            if each.doubt:
                listing.caution(source, each.doubt)
            if timing := source.timing:
                # What the file gave is handed back whole, with labels that make no token.
                said = [(0, each.end - source.start, source.transcript)] * bool(source.transcript)
                tiers["words"] = timing.words or tiers["words"] or said
                tiers["phones"] = timing.phones or tiers["phones"]
            write_tiers(out, source.name, (source.start, each.end), tiers)
            written += 1
    if not written:
        raise nothing_usable(listing)
    remark_on(remarks_on(listing, aligner))
    print(f"{written} TextGrids in {out}")


def _choices(typed: list[str] | None) -> dict[str, str]:
    from phonoscope.errors import PhonoscopeError

    if wrong := [choice for choice in typed or () if "=" not in choice]:
        raise PhonoscopeError(f"--tier takes NAME=ROLE, such as ORT=words, not {wrong[0]!r}")
    return {name: role for name, _, role in (choice.rpartition("=") for choice in typed or ())}


def remark_on(remarks: Remarks) -> None:
    for tier in remarks.tiers:
        use = "ignored" if tier.role == "ignore" else f"read as {tier.role}"
        remark(f"Tier {tier.name!r}: {use}" + f" of {tier.speaker}" * bool(tier.speaker))
    for word, phones in remarks.unknown_words.items():
        remark(f"Not in the dictionary: {word}, taken as {phones}")
    for name in remarks.not_in_pronunciations:
        remark(f"Not in the pronunciations, so aligned from the dictionary: {name}")
    if remarks.other_files:
        remark(f"Other files, not read: {', '.join(remarks.other_files)}")
    for warning in remarks.warnings:
        remark(f"Look at {warning.file}: {warning.reason}")
    for problem in remarks.problems:
        remark(f"Not used: {problem.file}: {problem.reason}")
