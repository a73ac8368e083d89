"""A run's tokens, as a table and as TextGrids."""

from collections.abc import Iterator
from pathlib import Path

from sqlalchemy.orm import Session

from app.corpora.service import AlignedUtterance, aligned_utterances
from app.runs.tables import Run
from app.spreadsheets import to_csv
from phonoscope.discovery.findings import Finding
from phonoscope.tiers import write_textgrid

_COLUMNS = (
    "utterance speaker word_index word phone_index phone start end cluster name"
    " group candidate synthetic"
)


def tokens_tsv(db: Session, run: Run) -> str:
    def rows() -> Iterator[tuple[object, ...]]:
        for each, findings in _clustered(db, run):
            utterance, synthetic = each.utterance, run.corpus.synthetic
            for token, found in zip(each.alignment, findings, strict=True):
                yield (
                    utterance.name,
                    utterance.speaker.name,
                    *token[:4],
                    utterance.in_recording(token.start),
                    utterance.in_recording(token.end),
                    found.id,
                    found.name,
                    found.group,
                    found.candidate,
                    synthetic,
                )

    return to_csv(_COLUMNS.split(), rows(), delimiter="\t")


def write_textgrids(db: Session, run: Run, folder: Path) -> list[Path]:
    return [
        write_textgrid(
            folder,
            each.utterance.name,
            (each.utterance.start, each.utterance.end),
            each.alignment,
            clusters=[f.name for f in findings],
        )
        for each, findings in _clustered(db, run)
    ]


def _clustered(db: Session, run: Run) -> Iterator[tuple[AlignedUtterance, list[Finding]]]:
    findings, clusters = run.findings, iter(run.tokens.cluster.tolist())
    for each in aligned_utterances(db, run.corpus_id, len(run.tokens)):
        yield each, [findings[next(clusters)] for _ in each.alignment]
