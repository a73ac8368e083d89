"""What an import is asked, and what it answers."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict

from app.names import Name
from phonoscope.corpus.listing import Problem, TierUse


class ImportRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    path: Path
    name: Name
    native: bool = False
    synthetic: bool = False
    lexicon: Path | None = None
    pronunciations: Path | None = None
    phone_set: str = "arpabet"  # a built-in name, or a file
    tiers: dict[str, str] = {}  # by a tier's name: ROLE or ROLE:SPEAKER
    upload: str | None = None  # set when the files came through the service


class PreviewRequest(BaseModel):
    preview_id: int


class Remarks(BaseModel):
    problems: list[Problem]  # what was not used
    warnings: list[Problem] = []  # what was, and deserves a look
    tiers: list[TierUse] = []
    unknown_words: dict[str, str]  # each with the pronunciation generated for it
    not_in_pronunciations: list[str]  # utterances aligned from the dictionary instead
    other_files: list[str]
    already_imported: int = 0  # utterances that the corpus had


class ImportReport(Remarks):
    """The totals are the whole corpus's."""

    utterances: int
    speakers: int
    seconds: float
    tokens: int
    added: int | None = None  # utterances, by the latest import if the corpus was there before


class Example(BaseModel):
    utterance: str
    speaker: str
    file: str
    start: float
    end: float
    transcript: str
    phones: str  # the first few


class Findings(Remarks):
    """What an import would add."""

    utterances: int
    speakers: dict[str, dict[str, str]]  # each with what is known of them
    seconds: float
    checked: int  # utterances whose transcript was compared with their audio
    examples: list[Example]
