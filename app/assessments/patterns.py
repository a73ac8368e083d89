"""Error patterns: what an assessed corpus's speakers say instead of each phone, and how often."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Integer, Select, cast, func, select
from sqlalchemy.orm import Session

from app.assessments.records import PhoneResult, Provenance, UtteranceResult, WordResult
from app.assessments.tables import CorpusAssessment, TokenScore
from app.corpora.tables import Speaker, Token, Utterance
from app.errors import NotFound
from app.spreadsheets import to_csv

_EXAMPLES = 3
_WORDS = 20


class Pattern(BaseModel):
    phone: str
    heard_as: str | None  # None: nothing was said
    tokens: int
    meant: int  # all tokens of the phone
    share: float
    speakers: int
    mean_score: float


class PhoneSummary(BaseModel):
    phone: str
    tokens: int
    mean_score: float


class Profile(BaseModel):
    speaker: str | None  # None: the whole group
    tokens: int
    mean_score: float
    words: int
    flagged_words: int
    patterns: list[Pattern]  # the commonest first
    phones: list[PhoneSummary]  # the lowest score first


class Patterns(BaseModel):
    id: int
    corpus: str
    synthetic: bool
    provenance: Provenance
    group: Profile
    speakers: list[Profile]

    def of(self, speaker: str | None) -> Profile:
        for profile in (self.group, *self.speakers):
            if profile.speaker == speaker:
                return profile
        raise NotFound(f"{self.corpus} has no speaker named {speaker!r}")


def _scored(assessment: CorpusAssessment, speaker: str | None, *columns: Any) -> Select[Any]:
    query = (
        select(*columns)
        .select_from(TokenScore)
        .join(Token, Token.id == TokenScore.token_id)
        .join(Utterance, Utterance.id == Token.utterance_id)
        .join(Speaker, Speaker.id == Utterance.speaker_id)
        .where(TokenScore.assessment_id == assessment.id)
    )
    return query if speaker is None else query.where(Speaker.name == speaker)


def patterns_of(db: Session, assessment: CorpusAssessment) -> Patterns:
    starts_word = Token.phone_index == 0
    keys = Speaker.name.label("speaker"), Token.phone, TokenScore.heard_as
    totals = (
        func.count().label("tokens"),
        # Whole thousandths add up alike in any order, and so on either database.
        func.sum(func.round(TokenScore.score * 1000)).label("thousandths"),
        func.sum(cast(starts_word, Integer)).label("words"),
        func.sum(cast(starts_word & TokenScore.word_mispronounced, Integer)).label("flagged"),
    )
    cells = db.execute(_scored(assessment, None, *keys, *totals).group_by(*keys)).all()
    by_speaker = defaultdict(list)
    for cell in cells:
        by_speaker[cell.speaker].append(cell)
    return Patterns(
        id=assessment.id,
        corpus=assessment.corpus.name,
        synthetic=assessment.corpus.synthetic,
        provenance=Provenance(**assessment.provenance),
        group=_profile(None, list(cells)),
        speakers=[_profile(name, own) for name, own in sorted(by_speaker.items())],
    )


def _profile(speaker: str | None, cells: list[Any]) -> Profile:
    """`cells` hold the totals for each speaker, phone and what it was heard as."""
    meant: Counter[str] = Counter()
    scores: dict[str, float] = defaultdict(float)
    errors = defaultdict(list)
    for cell in cells:
        meant[cell.phone] += cell.tokens
        scores[cell.phone] += cell.thousandths
        if cell.heard_as != cell.phone:
            errors[cell.phone, cell.heard_as].append(cell)
    patterns = [
        Pattern(
            phone=phone,
            heard_as=heard_as,
            tokens=(tokens := sum(cell.tokens for cell in own)),
            meant=meant[phone],
            share=round(tokens / meant[phone], 4),
            speakers=len(own),
            mean_score=round(sum(cell.thousandths for cell in own) / tokens) / 1000,
        )
        for (phone, heard_as), own in errors.items()
    ]
    phones = [
        PhoneSummary(phone=phone, tokens=tokens, mean_score=round(scores[phone] / tokens) / 1000)
        for phone, tokens in meant.items()
    ]
    return Profile(
        speaker=speaker,
        tokens=meant.total(),
        mean_score=round(sum(scores.values()) / max(meant.total(), 1)) / 1000,
        words=sum(cell.words for cell in cells),
        flagged_words=sum(cell.flagged for cell in cells),
        patterns=sorted(patterns, key=lambda p: (-p.tokens, -p.share, p.phone, p.heard_as or "")),
        phones=sorted(phones, key=lambda each: (each.mean_score, each.phone)),
    )


def examples_of(
    db: Session, assessment: CorpusAssessment, speaker: str | None
) -> dict[tuple[str, str | None], list[tuple[int, str]]]:
    """For each pattern, the id and word of its lowest-scored tokens."""
    rank = func.row_number().over(
        partition_by=(Token.phone, TokenScore.heard_as), order_by=(TokenScore.score, Token.id)
    )
    columns = Token.phone, TokenScore.heard_as, Token.id, Token.word, rank.label("place")
    is_error = TokenScore.heard_as.is_distinct_from(Token.phone)
    ranked = _scored(assessment, speaker, *columns).where(is_error).subquery()
    examples = defaultdict(list)
    for row in db.execute(select(ranked).where(ranked.c.place <= _EXAMPLES).order_by("place")):
        examples[row.phone, row.heard_as].append((row.id, row.word))
    return examples


def hardest_words(db: Session, assessment: CorpusAssessment, speaker: str | None) -> list[Any]:
    """Rows of `word`, `said`, `flagged` and the `token_id` of a flagged one, most flagged first."""
    is_flagged = TokenScore.word_mispronounced
    flagged = func.count().filter(is_flagged)
    example = func.min(Token.id).filter(is_flagged).label("token_id")
    columns = Token.word, func.count().label("said"), flagged.label("flagged"), example
    words = _scored(assessment, speaker, *columns).where(Token.phone_index == 0)
    ranked = words.group_by(Token.word).having(flagged > 0).order_by(flagged.desc(), Token.word)
    return list(db.execute(ranked.limit(_WORDS)))


def patterns_tsv(patterns: Patterns) -> str:
    """The group's rows have no speaker."""
    rows = (
        (profile.speaker, *pattern.model_dump().values())
        for profile in (patterns.group, *patterns.speakers)
        for pattern in profile.patterns
    )
    return to_csv(("speaker", *Pattern.model_fields), rows, "\t")


def results_of(db: Session, assessment: CorpusAssessment) -> Iterator[UtteranceResult]:
    names = Utterance.name.label("utterance"), Speaker.name.label("speaker")
    token = Token.word_index, Token.word, Token.phone_index, Token.phone, Token.start, Token.end
    score = TokenScore.score, TokenScore.heard_as, TokenScore.word_mispronounced
    query = _scored(assessment, None, *names, *token, *score).order_by(TokenScore.token_id)
    rows = db.execute(query.execution_options(yield_per=10_000))
    for (utterance, speaker), own in groupby(rows, lambda row: (row.utterance, row.speaker)):
        words = [list(word) for _, word in groupby(own, lambda row: row.word_index)]
        yield UtteranceResult(utterance=utterance, speaker=speaker, words=list(map(_word, words)))


def _word(rows: list[Any]) -> WordResult:
    return WordResult(
        word_index=rows[0].word_index,
        word=rows[0].word,
        start=rows[0].start,
        end=rows[-1].end,
        mispronounced=rows[0].word_mispronounced,
        phones=[PhoneResult(**row._asdict()) for row in rows],
    )
