"""Every setting of a run. Forms, REST, the command line and the docs are checked against this."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Parameters(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    unit: Literal["segment", "frame"] = Field(
        "segment", description="Cluster whole phones, or frames as the paper does"
    )
    k: int = Field(100, ge=2, le=1000, description="Number of clusters")
    n_best: int = Field(3, ge=1, le=1000, description="Largest values kept in each posteriorgram")
    restarts: int = Field(10, ge=1, le=100, description="Starts of k-means")
    consensus: bool = Field(
        True,
        description="Make ten times the starts, pool three in ten, and keep that if it fits best;"
        " the paper does not",
    )
    seed: int = Field(0, ge=0, lt=2**32, description="Seed of everything random")
    threshold: float = Field(
        0.9,
        gt=0,
        lt=1,
        description="A phone maps to a cluster that holds more than this share of it",
    )

    min_second_peak: float = Field(
        0.15, ge=0, le=0.5, description="Least height of a candidate's second peak"
    )
    min_ratio: float = Field(
        3.0, ge=0, description="Least ratio of learners' to natives' occupancy"
    )
    alpha: float = Field(
        0.05,
        gt=0,
        lt=1,
        description="Chance that any ratio's interval misses, over all Group 3 clusters",
    )
    min_tokens: int = Field(10, ge=1, description="Fewest tokens in a candidate")
    min_speakers: int = Field(3, ge=1, description="Fewest speakers in a candidate")
    max_speaker_share: float = Field(
        0.5, gt=0, le=1, description="Largest share of a candidate that one speaker may fill"
    )
    max_word_share: float = Field(
        0.8, gt=0, le=1, description="Largest share of a candidate that one word may fill"
    )
    max_transition_share: float = Field(
        0.6,
        gt=0,
        le=1,
        description="Largest share of a candidate that may lie at a border between its two phones",
    )
    resamples: int = Field(
        100, ge=0, le=1000, description="Clusterings of resampled speakers, to measure stability"
    )
    min_stability: float = Field(
        0.5,
        ge=0,
        le=1,
        description="Least share of other seeds, and of resamples, that find a candidate's"
        " pair again",
    )
