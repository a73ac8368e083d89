"""What the jobs on models are asked."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from app.names import Name
from phonoscope.trainable.recipe import Recipe


class TrainRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: Name
    corpora: list[Name] = Field(min_length=1, description="Native and learner corpora, by name")
    recipe: Recipe = Recipe()


class PosteriorgramsRequest(BaseModel):
    corpus: Name
    model: Name
    path: Path
    phones: str  # a built-in phone set's name, or a file
    frame_rate: float = Field(gt=0, le=1000)
    upload: str | None = None


class SweepSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    n_best: int = Field(3, ge=1, le=1000, description="Largest values kept in each posteriorgram")
    restarts: int = Field(10, ge=1, le=100, description="Starts of k-means")
    max_frames: int = Field(
        200_000, ge=1000, description="A larger corpus is sampled down to about this many frames"
    )
    seed: int = Field(0, ge=0, lt=2**32, description="Seed of everything random")


class SweepRequest(SweepSettings):
    corpus: Name
    models: list[Name] = ["default"]
    ks: list[Annotated[int, Field(ge=2, le=1000)]] = Field(
        [70, 80, 90, 100, 110, 120], min_length=1, max_length=20
    )
