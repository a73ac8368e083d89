"""The design of Lee et al.'s experiments: the systems, their inputs, and sizes as in section 6."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from phonoscope.alignment import Alignment, Interval
from phonoscope.phones import PhoneSet, Pronunciation

Data = Literal["native", "both"]


class System(NamedTuple):
    kind: Literal["dbn", "mfcc", "gp", "gop"]
    pretraining: Data = "native"
    backpropagation: Data = "native"
    share: int = 100  # per cent of the labels; at 0 a GMM gives them

    @property
    def title(self) -> str:
        if self.kind != "dbn":
            return self.kind.upper()
        return f"DBN {self.pretraining}/{self.backpropagation}" + (
            f", {self.share} % of labels" if self.share < 100 else ""
        )


PAPER_PHONES = 61
# Table 2's rows, with the F that the paper reports. It calls GOP "ASR".
PAPER_F = {
    System("dbn", "native", "native"): 0.722,
    System("dbn", "both", "native"): 0.719,
    System("dbn", "both", "both"): 0.727,
    System("mfcc"): 0.651,
    System("gp"): 0.636,
    System("gop"): 0.700,
}


class Design(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    layers: int = Field(3, ge=1, le=12, description="The DBN's hidden layers")
    units: int = Field(512, ge=8, le=4096, description="The DBN's units a layer")
    baseline_units: int = Field(
        2048, ge=8, le=4096, description="Units in each of the DBN-HMM's two layers"
    )
    mixtures: int = Field(150, ge=2, le=1000, description="Gaussians in the GP's mixture")
    mixture_frames: int = Field(
        500_000, ge=2000, description="Most frames that a Gaussian mixture is fitted to"
    )
    pretraining_epochs: int = Field(
        100, ge=0, le=1000, description="Passes without labels, for each layer"
    )
    epochs: int = Field(50, ge=1, le=1000, description="Passes of back-propagation")
    max_batches: int | None = Field(
        None,
        ge=1,
        description="Stop each layer's pre-training and each back-propagation after this many"
        " batches of 256 frames",
    )
    shares: list[Annotated[int, Field(ge=0, le=100)]] = Field(
        [0, 10, 30, 50, 70], max_length=20, description="Figure 2's per cents of labels, beside 100"
    )
    seed: int = Field(0, ge=0, lt=2**32, description="Seed of everything random")

    @property
    def systems(self) -> list[System]:
        data: tuple[Data, ...] = ("native", "both")
        swept = [System("dbn", each, "native", s) for s in sorted(self.shares) for each in data]
        return list(dict.fromkeys([*PAPER_F, *swept]))


@dataclass(frozen=True)
class Speech:
    features: NDArray[np.float32]  # 13 MFCCs
    alignment: Alignment


@dataclass(frozen=True)
class Reading:
    """A teacher's."""

    features: NDArray[np.float32]
    words: Sequence[Interval]
    synthetic: bool


@dataclass(frozen=True)
class Student(Speech):
    speaker: str
    meant: Sequence[Pronunciation]  # for each word
    teachers: Sequence[int]  # places in `Material.teachers`
    mispronounced: Mapping[int, bool]  # by the place of the word; others are left out


@dataclass(frozen=True)
class Material:
    """The paper's Table 1."""

    phone_set: PhoneSet
    natives: Sequence[Speech]  # sets c and d
    training: Sequence[Student]  # set a
    test: Sequence[Student]  # set b
    teachers: Sequence[Reading]
