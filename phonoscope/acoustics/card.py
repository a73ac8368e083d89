"""A model's card: what it was trained on, and how it does on speakers that it was not."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class CorpusUse:
    corpus: str
    native: bool
    speakers: int
    hours: float
    own_labels: float  # the share of utterances labelled by the corpus, not by forced alignment
    held_out: list[str]
    accuracy: float  # of phones, frame by frame, on the held-out speakers


@dataclass(frozen=True)
class Epoch:
    training_loss: float
    held_out_loss: float


@dataclass(frozen=True)
class Card:
    data: list[CorpusUse] = field(default_factory=list)
    wrong_phone: dict[str, float] = field(default_factory=dict)
    curve: list[Epoch] = field(default_factory=list)

    @property
    def worst_wrong_phone(self) -> tuple[str, float] | None:
        return min(self.wrong_phone.items(), key=lambda item: item[1], default=None)

    @property
    def is_deaf(self) -> bool:
        """It mostly repeats a wrong phone that it is told."""
        return (
            bool(self.wrong_phone) and sum(self.wrong_phone.values()) / len(self.wrong_phone) < 0.5
        )
