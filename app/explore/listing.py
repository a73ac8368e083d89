"""What a search answers: a page of its tokens, and who says them, in which words."""

import numpy as np
from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from app.corpora.service import tokens_by_id
from app.explore.search import EDGE, Search, as_meant
from app.runs import service as runs
from app.runs.tables import Run
from app.web.rest import Page, Window
from phonoscope.discovery.findings import Peak
from phonoscope.discovery.units import Codes
from phonoscope.exploring.token_table import Mask, Rows


class SummaryQuery(Search):
    listed: int = Field(15, ge=1, le=10_000, description="Most speakers, words and so on to name")


class TokenQuery(SummaryQuery, Window):
    limit: int = Field(24, ge=1, le=10_000)


class TokenRecord(BaseModel):
    id: int
    utterance: str
    speaker: str
    word_index: int
    word: str
    phone_index: int
    phone: str
    start: float
    end: float
    f1: float | None
    f2: float | None
    cluster: int
    peaks: list[Peak]


class Facet(BaseModel):
    label: str
    tokens: int
    of: int | None  # of one phone: all that fit the search, however they came out


class Summary(BaseModel):
    tokens: int
    speaker_count: int
    word_count: int
    speakers: list[Facet]
    words: list[Facet]
    contexts: list[Facet]
    phones: list[Facet]


def in_order(run: Run, search: Search, chosen: Mask, count: int) -> Rows:
    if search.like is None:
        return run.tokens.typical_first(chosen)[:count]
    return run.tokens.most_like(runs.row_of(run, search.like), chosen, count)


def token_page(db: Session, run: Run, query: TokenQuery, chosen: Mask) -> Page[TokenRecord]:
    rows = in_order(run, query, chosen, query.offset + query.limit)
    items = records_of(db, run, rows[query.offset :])
    return Page(items=items, total=np.count_nonzero(chosen), offset=query.offset, limit=query.limit)


def records_of(db: Session, run: Run, rows: Rows) -> list[TokenRecord]:
    table, phones = run.tokens, run.phone_set.phones
    copied = ("id", "word_index", "word", "phone_index", "phone", "f1", "f2")
    return [
        TokenRecord(
            **{name: getattr(token, name) for name in copied},
            utterance=token.utterance.name,
            speaker=token.utterance.speaker.name,
            start=token.utterance.in_recording(token.start),
            end=token.utterance.in_recording(token.end),
            cluster=table.cluster[row],
            peaks=[
                Peak(phones[column], round(float(height), 3))
                for column, height in zip(
                    table.peak_phones[row], table.peak_heights[row], strict=True
                )
            ],
        )
        for row, token in zip(rows, tokens_by_id(db, table.id[rows].tolist()), strict=True)
    ]


def summarise(db: Session, run: Run, search: SummaryQuery, chosen: Mask) -> Summary:
    table, names = run.tokens, [EDGE, *run.phone_set.phones]
    meant = as_meant(db, run, search)
    rows = slice(None) if chosen.all() else np.flatnonzero(chosen)
    meant_rows = slice(None) if meant.all() else np.flatnonzero(meant)

    def facets(codes: Codes, labels: list[str]) -> tuple[list[Facet], int]:
        counts = np.bincount(codes[rows], minlength=1)
        is_one_phone = search.phone or codes is table.phone
        totals = np.bincount(codes[meant_rows], minlength=1) if is_one_phone else None
        top = [at for at in np.argsort(-counts, kind="stable")[: search.listed] if counts[at]]
        listed = [
            Facet(label=labels[at], tokens=counts[at], of=None if totals is None else totals[at])
            for at in top
        ]
        return listed, int(np.count_nonzero(counts))

    speakers, speaker_count = facets(table.speaker, table.speakers.tolist())
    words, word_count = facets(table.word, table.words.tolist())
    contexts = (table.before + 1) * len(names) + table.after + 1
    return Summary(
        tokens=np.count_nonzero(chosen),
        speaker_count=speaker_count,
        word_count=word_count,
        speakers=speakers,
        words=words,
        contexts=facets(contexts, [f"{a} _ {b}" for a in names for b in names])[0],
        phones=facets(table.phone, names[1:])[0],
    )
