"""What each head is asked to learn from a batch."""

from functools import cache

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from phonoscope.acoustics.frames import STEPS_PER_FRAME
from phonoscope.assessor.network import Network
from phonoscope.assessor.stretches import grouped_means
from phonoscope.assessor.training.batches import Batch
from phonoscope.phones import ARPABET
from phonoscope.training.marks import MARKED_UNDER

# Real errors are few, so some well-spoken phones and words get a wrong text and a low score.
NATIVE_MISREAD, LEARNER_MISREAD, WORDS_MISREAD = 0.06, 0.02, 0.01
_WELL_SPOKEN, _MISREAD_SCORE, _MISREAD_WORD = 1.8, 0.2, 0.9
_KINDS = (
    "p b t d k g",
    "f v th dh s z sh zh ch jh hh",
    "m n ng l r w y",
    "iy ih ey eh ae ay",
    "aa ao ah ow uh uw er aw oy",
)
OWN_KIND = 0.4
NATIVE_WEIGHT = 0.3
SCORE_WEIGHT, WORD_WEIGHT = 15.0, 1.0


def loss(network: Network, batch: Batch) -> Tensor:
    layers = network.encoder(batch.mels, batch.stretches.owner >= 0)
    states = network.aligner(layers)
    with layers.device:
        return _aligner(states, batch) + _scorer(network, layers, batch, states)


def _aligner(logits: Tensor, batch: Batch) -> Tensor:
    """A marked phone was not the one meant, so it teaches nothing."""
    scores = batch.stretches.spread(batch.scores).repeat_interleave(STEPS_PER_FRAME, dim=1)
    weights = (batch.states >= 0) * torch.where(scores < 0, 0.3, scores >= MARKED_UNDER)
    surprise = cross_entropy(
        logits.flatten(0, 1),
        batch.states.clamp(min=0).flatten(),
        reduction="none",
        label_smoothing=0.02,
    )
    return _mean(surprise, weights.flatten())


def _scorer(network: Network, layers: Tensor, batch: Batch, states: Tensor) -> Tensor:
    stretches, meant, words = batch.stretches, batch.stretches.phone, batch.wrong_words.shape[1]
    whole_word = _some(batch.wrong_words, WORDS_MISREAD).gather(1, stretches.word.clamp(min=0))
    alone = _some(meant, torch.where(batch.native, NATIVE_MISREAD, LEARNER_MISREAD))
    # A learner's vowel is often near enough its neighbour to pass, so only natives get close lies.
    odds = torch.where((_some(meant, OWN_KIND) & batch.native)[..., None], _of_a_kind()[meant], 1.0)
    odds[..., ARPABET.pause] = 0
    other = (odds * torch.rand(odds.shape)).argmax(dim=2)
    misread = (whole_word | alone) & (batch.scores >= _WELL_SPOKEN) & (other != meant)
    misread_words = grouped_means(misread[..., None], stretches.word, words)[..., 0] > 0

    told = stretches._replace(phone=torch.where(misread, other, meant))
    marks = network.scorer(layers, told, words, states)
    weight = torch.where(batch.native, NATIVE_WEIGHT, 1.0)
    by_phone = (marks.phones - torch.where(misread, _MISREAD_SCORE, batch.scores)).square()
    wrong = torch.where(misread_words, _MISREAD_WORD, batch.wrong_words.clamp(min=0))
    by_word = binary_cross_entropy_with_logits(marks.wrong_words, wrong, reduction="none")
    by_word = by_word + 10 * ~misread_words * (marks.word_accuracy - batch.word_accuracy).square()
    return SCORE_WEIGHT * _mean(
        by_phone, weight * (batch.scores >= 0) / (1 + misread)
    ) + WORD_WEIGHT * _mean(by_word, weight * (batch.wrong_words >= 0))


def _some(like: Tensor, share: float | Tensor) -> Tensor:
    return torch.rand(like.shape) < share


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1e-6)


@cache
def _of_a_kind() -> Tensor:
    kinds = [set(kind.split()) for kind in _KINDS]
    phones = ARPABET.phones
    return torch.tensor([[any({a, b} <= k for k in kinds) for b in phones] for a in phones]).float()
