"""What to train, and for how long. The sizes default to the papers'."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

MFCC_STEP = 0.01
_PAPER_SIZES = {"apm": (5, 2048), "dnn": (5, 2048), "lstm": (2, 512), "dbn": (3, 512)}


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    kind: Literal["apm", "dnn", "lstm", "dbn"] = Field(
        "apm", description="The APM is the DNN with canonical phones as further input"
    )
    layers: int | None = Field(
        None,
        ge=1,
        le=12,
        description="Hidden layers; the papers have 5, or 2 in the LSTM and 3 in the DBN",
    )
    units: int | None = Field(
        None,
        ge=8,
        le=4096,
        description="Units a layer; the papers have 2048, or 512 in the LSTM and DBN",
    )
    pretraining_epochs: int = Field(
        100, ge=0, le=1000, description="The DBN's passes without labels, for each layer"
    )
    max_epochs: int = Field(30, ge=1, le=1000, description="Most passes over the data")
    patience: int = Field(
        3, ge=1, description="Stop after this many passes with no gain on held-out speakers"
    )
    held_out: float = Field(
        0.15, gt=0, le=0.5, description="Share of each corpus's speakers that is held out"
    )
    replaced: float = Field(
        0.7,
        ge=0,
        le=1,
        description="Share of the APM's canonical inputs replaced at random, against copying",
    )
    learning_rate: float = Field(
        5e-4, gt=0, le=0.1, description="Adam's step, halved after each pass with no gain"
    )
    seed: int = Field(0, ge=0, lt=2**32, description="Seed of everything random")

    @property
    def size(self) -> tuple[int, int]:
        layers, units = _PAPER_SIZES[self.kind]
        return self.layers or layers, self.units or units
