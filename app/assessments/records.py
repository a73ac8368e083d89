"""What an assessment is asked, and what it answers."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from app.corpora.requests import Remarks
from app.names import Name
from phonoscope.alignment import Interval
from phonoscope.phones import ARPABET

MAX_TEXT_LENGTH = 2000


class Choices(BaseModel):
    model_config = ConfigDict(extra="forbid")

    phoneme_set: Name | None = None
    set_version: int | None = Field(None, ge=1, lt=2**31)  # None: the latest
    detector: Name | None = None


class PhoneResult(BaseModel):
    phone_index: int
    phone: str
    start: float
    end: float
    score: float  # from 0 (wrong or missing) to 2 (right)
    heard_as: str | None  # a phone, or a member of the phoneme set; None where nothing was said
    mispronounced: bool | None = None  # only from a user's detector of phones


class WordResult(BaseModel):
    word_index: int
    word: str
    start: float
    end: float
    mispronounced: bool
    phones: list[PhoneResult]  # none from a detector that compares with a teacher


class UtteranceResult(BaseModel):
    utterance: str
    speaker: str
    words: list[WordResult]
    teacher: str | None = None  # who it was compared with, if its detector compares


class Provenance(BaseModel):
    """What made an assessment."""

    assessor: str | None  # the default's fingerprint; None if a teacher was all that was used
    phoneme_set: str | None = None
    set_version: int | None = None
    members: dict[str, str] = {}  # the set's in-between sounds, each with its IPA
    detector: str | None = None
    synthetic: bool = False  # the set or the detector was made from synthetic speech
    teacher: str | None = None  # who one recording was compared with, if its detector compares
    versions: dict[str, str]

    def symbol(self, sound: str) -> str:
        return self.members.get(sound) or ARPABET.symbol(sound)


class AssessReport(Remarks):
    utterances: list[UtteranceResult]


class RecordingRequest(BaseModel):
    """One recording, for the worker that answers short requests."""

    recording: Path
    text: str = Field(max_length=MAX_TEXT_LENGTH, pattern=r"^[^\x00]*$")
    gender: Literal["f", "m"] | None = None
    teacher: Path | None = None
    teacher_words: list[Interval] | None = None
    choices: Choices


class RecordingResult(BaseModel):
    words: list[WordResult]
    provenance: Provenance
    warnings: list[str]  # such as clipping, or a word whose pronunciation is a guess


class OwnTeacher(BaseModel):
    """A teacher who is kept with an assessment: an uploaded one, or a synthetic voice."""

    name: str
    synthetic: bool
    words: list[Interval] | None  # None: for the aligner to find


class Lesson(BaseModel):
    """An assessed recording beside its teacher's. Times are seconds."""

    teacher: str
    synthetic: bool
    utterance_id: int | None  # of a teacher from a native corpus
    words: list[Interval]  # in the teacher's recording
    phones: list[Interval]
    frames: str  # what the distances are between
    teacher_seconds: float
    student_seconds: float
    matrix: str  # a PNG in base64: the student runs to the right, the teacher up; dark is near
    path: list[tuple[float, float]]  # the student's time, and the teacher's


class CorpusRequest(Choices):
    corpus: Name


class PathRequest(Choices):
    path: Path
    text: str | None = None  # of one recording that has no transcript beside it
    lexicon: Path | None = None
    pronunciations: Path | None = None
    teachers: Path | None = None
