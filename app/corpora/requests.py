"""What an import is asked, and what it answers."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict

from app.names import Name
from phonoscope.corpus.listing import Problem


class ImportRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    path: Path
    name: Name
    native: bool = False
    synthetic: bool = False
    lexicon: Path | None = None
    pronunciations: Path | None = None
    phone_set: str = "arpabet"  # a built-in name, or a file
    upload: str | None = None  # set when the files came through the service


class ImportReport(BaseModel):
    utterances: int
    speakers: int
    seconds: float
    tokens: int
    problems: list[Problem]
    unknown_words: dict[str, str]  # each with the pronunciation generated for it
    not_in_pronunciations: list[str]  # utterances aligned from the dictionary instead
    other_files: list[str]
