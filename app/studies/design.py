"""A study's design. The defaults are the paper's."""

from math import ceil
from typing import ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from phonoscope.listening.clips import LEAD_SECONDS

CONSENT = (
    "You will hear short clips of speech and say what each one sounds like. We keep your answers, "
    "how long they took, your first language and your training, for research. We do not keep your "
    "name or your IP address. You can stop at any time, and withdraw to have your answers erased."
)
INSTRUCTIONS = (
    "Each clip is very short. Listen to the speech sound at its centre and compare it with two"
    " sounds. "
    "Some clips are unclear, and there are no wrong answers: go by your first impression."
)
# The simulation in benchmarks/verdicts.py finds this many enough; the paper had 30.
_ENOUGH_LISTENERS, _PAPER_LISTENERS, _PAPER_CLIPS = 12, 30, 10
# Allowances, not measurements.
_ANSWER_SECONDS, _SET_UP_SECONDS, _HEADPHONE_SECONDS, _BATCH_SECONDS = 3, 60, 45, 20


class Design(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    MAX_POOL: ClassVar = 200

    clips_per_role: int = Field(
        10, ge=1, le=100, description="Clips in a batch from each of the candidate, P1 and P2"
    )
    pool: int = Field(
        30,
        ge=1,
        le=MAX_POOL,
        description="Clips drawn for each role; listeners rotate through them",
    )
    context: Literal["margin", "phone", "word"] = Field(
        "margin", description="The phone with a margin, the phone alone, or its word"
    )
    margin_ms: int = Field(80, ge=0, le=1000, description="The margin on either side")
    replays: int = Field(5, ge=0, le=100, description="Replays allowed for each clip")
    batches: int | None = Field(
        None, ge=1, description="Candidates that each listener hears; all, if not given"
    )
    repeats: int = Field(
        0,
        ge=0,
        le=30,
        description="Clips played a second time in each batch, to measure consistency",
    )
    break_seconds: int = Field(0, ge=0, le=600, description="Rest enforced between batches")
    headphone_check: bool = Field(True, description="Check for headphones first")
    practice: bool = Field(True, description="Practise on clear examples before each batch")
    open_link: bool = Field(
        True,
        description="Anyone with the study's link may join; otherwise only personal links work",
    )
    completion_code: str = Field(
        "",
        max_length=50,
        pattern=r"^[\w-]*$",
        description="Shown after the last vote, as Prolific needs",
    )
    seed: int = Field(0, ge=0, lt=2**32, description="Seed for drawing the pools")
    question: str = Field(
        "What does the sound resemble?",
        min_length=1,
        max_length=300,
        description="Asked of each clip",
    )
    instructions: str = Field(
        INSTRUCTIONS, min_length=1, max_length=10_000, description="Shown before the first batch"
    )
    consent: str = Field(
        CONSENT, min_length=1, max_length=50_000, description="Agreed to before anything is stored"
    )

    @model_validator(mode="after")
    def _pool_fills_a_batch(self) -> Design:
        if self.pool < self.clips_per_role:
            raise ValueError(
                f"a pool of {self.pool} cannot fill a batch with {self.clips_per_role} clips a role"
            )
        return self

    @property
    def clip_settings(self) -> tuple[object, ...]:
        """A change to any of these needs the clips cut again."""
        return self.pool, self.context, self.margin_ms, self.seed

    def differs_only_in_entry(self, other: Design) -> bool:
        """How listeners come and go plays no part in what they hear."""
        entry = {"open_link", "completion_code"}
        return self.model_dump(exclude=entry) == other.model_dump(exclude=entry)

    def batches_for(self, candidates: int) -> int:
        return min(self.batches or candidates, candidates)

    def minutes(self, candidates: int) -> int:
        trials = 3 * self.clips_per_role + self.repeats + 2 * self.practice
        batch = trials * (LEAD_SECONDS + _ANSWER_SECONDS) + _BATCH_SECONDS + self.break_seconds
        return ceil(
            (
                _SET_UP_SECONDS
                + _HEADPHONE_SECONDS * self.headphone_check
                + self.batches_for(candidates) * batch
            )
            / 60
        )

    def listeners(self, candidates: int) -> tuple[int, int]:
        """How many are enough for a verdict, and how many would give the paper's votes."""
        scale = (
            max(1, _PAPER_CLIPS / self.clips_per_role) * candidates / self.batches_for(candidates)
        )
        return ceil(_ENOUGH_LISTENERS * scale), ceil(_PAPER_LISTENERS * scale)
