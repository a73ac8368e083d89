"""A phoneme set as files: Table 4, a report that plays, and a corpus under the set's labels."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from sqlalchemy.orm import Session

from app.annotation.records import annotations_csv
from app.annotation.standing import standings
from app.archives import zip_of
from app.corpora import service as corpora
from app.phoneme_sets.labelling import Labelled, labelled
from app.phoneme_sets.publishing import EpsRecord, describe
from app.phoneme_sets.tables import Eps
from app.spreadsheets import to_csv
from app.web.pages import render
from phonoscope import tiers
from phonoscope.eps.variants import variant_lexicon
from phonoscope.errors import PhonoscopeError

ExportName = Literal[
    "table4.csv", "table4.json", "table4.tex", "report.html",
    "tokens.tsv", "textgrids.zip", "elan.zip", "lexicon.txt", "annotations.csv",
]  # fmt: skip


def export(db: Session, eps: Eps, name: ExportName, corpus_name: str | None = None) -> str | bytes:
    record = describe(eps)
    corpus = corpora.named(db, corpus_name) if corpus_name else eps.run.corpus
    if corpus.id != eps.run.corpus_id and name.startswith(("table4", "report")):
        raise PhonoscopeError(f"{name} describes the set and its own corpus, so it takes no other")
    utterances = labelled(db, eps, corpus)
    match name:
        case "table4.csv":
            return _table4_csv(record)
        case "table4.json":
            return record.model_dump_json(indent=2) + "\n"
        case "table4.tex":
            return render("phoneme_sets/table4.tex", eps=record)
        case "report.html":
            ids = [example.token_id for member in record.members for example in member.examples]
            sounds = {t.id: corpora.clip_of(db, t, "word") for t in corpora.tokens_by_id(db, ids)}
            return render("phoneme_sets/report.html", eps=record, run=eps.run, sounds=sounds)
        case "tokens.tsv":
            heard = {t: each.outcome for t, each in standings(db, corpus.id).items()}
            return _tokens_tsv(utterances, heard, corpus.synthetic or record.synthetic)
        case "lexicon.txt":
            return variant_lexicon((alignment, labels) for _, alignment, labels, _ in utterances)
        case "annotations.csv":
            return annotations_csv(db, corpus)
        case "textgrids.zip" | "elan.zip":
            return zip_of(lambda folder: _write_tiers(folder, utterances, name == "elan.zip"))


def _write_tiers(folder: Path, utterances: Iterable[Labelled], as_elan: bool) -> None:
    for utterance, alignment, labels, _ in utterances:
        span = utterance.start, utterance.end
        if as_elan:
            # A path outside the corpus's folder is this machine's, and of no use elsewhere.
            source = Path(utterance.source)
            recording = source.name if source.is_absolute() else utterance.source
            tiers.write_elan(folder, utterance.name, span, alignment, recording, eps=labels)
        else:
            tiers.write_textgrid(folder, utterance.name, span, alignment, eps=labels)


def _tokens_tsv(
    utterances: Iterable[Labelled], heard: dict[int, str | None], synthetic: bool
) -> str:
    header = "utterance speaker word_index word phone_index phone start end eps heard synthetic"
    rows = (
        (
            u.name,
            u.speaker.name,
            *t[:4],
            u.in_recording(t.start),
            u.in_recording(t.end),
            label,
            heard.get(token_id),
            synthetic,
        )
        for u, alignment, labels, ids in utterances
        for t, label, token_id in zip(alignment, labels, ids, strict=True)
    )
    return to_csv(header.split(), rows, delimiter="\t")


def _table4_csv(eps: EpsRecord) -> str:
    header = (
        "set version member kind ipa tokens speakers native_share clusters verdicts examples"
        " synthetic"
    )
    rows = (
        (
            eps.name, eps.version, m.name, m.kind, m.ipa, m.tokens, m.speakers, m.native_share,
            " ".join(str(each.cluster) for each in m.evidence),
            " ".join(study.verdict for each in m.evidence for study in each.verdicts),
            " ".join(example.word for example in m.examples),
            eps.synthetic,
        )
        for m in eps.members
    )  # fmt: skip
    return to_csv(header.split(), rows)
