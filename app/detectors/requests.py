"""What the training of a detector is asked, and what it answers."""

from datetime import datetime
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from app.database import Json
from app.names import Name
from phonoscope.assessment.learning import Measured
from phonoscope.corpus.listing import Problem


class DetectorSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: Literal["assessor", "comparison"] = Field(
        "assessor",
        description="Learn from the default assessor's evidence, or from comparing with teachers",
    )
    unit: Literal["word", "phone"] = Field(
        "word", description="What is flagged; a comparison flags words"
    )
    held_out: float = Field(
        0.25, gt=0, le=0.5, description="Share of speakers that only measures the detector"
    )
    seed: int = Field(0, ge=0, lt=2**32, description="Seed of everything random")


class DetectorRequest(DetectorSettings):
    name: Name
    labels: Path
    # The students: an imported corpus, or else recordings that need not be imported.
    corpus: Name | None = None
    path: Path | None = None
    lexicon: Path | None = None
    pronunciations: Path | None = None
    synthetic: bool = False  # the recordings at `path` are
    frames: Name | None = None  # of a comparison: mfcc (if not given), gaussian or a model's name
    teachers: Path | None = None
    upload: str | None = None  # set when the files came through the service

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if (self.corpus is None) == (self.path is None):
            raise ValueError("give either an imported corpus or recordings")
        compares = self.kind == "comparison"
        if (self.lexicon or self.pronunciations) and (compares or self.corpus):
            raise ValueError("a lexicon and pronunciations are only for recordings to be aligned")
        if compares and self.unit == "phone":
            raise ValueError("a comparison flags words, not phones")
        if not compares and (self.frames or self.teachers):
            raise ValueError("frames and teachers are only for the kind comparison")
        if compares:
            self.frames = self.frames or "mfcc"
        return self


class DetectorReport(BaseModel):
    measured: Measured
    threshold: float
    utterances: int
    synthetic_teachers: int  # utterances that were compared with a synthetic voice
    # Of a comparison: how often a held-out student is refused against the teacher of another text.
    other_texts_refused: float | None
    elsewhere: int  # labelled utterances that the corpus lacks
    unlabelled: int  # utterances with no labels
    unjudged: int  # words or phones of the rest with no label that could be used
    problems: list[Problem]


class DetectorRecord(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: int
    name: str
    kind: str
    unit: str
    frames: str | None
    fingerprint: str | None
    synthetic: bool
    report: DetectorReport
    provenance: Json
    created_at: datetime
