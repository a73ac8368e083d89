"""A corpus's posteriorgrams under a model: computed once, then read from the store."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from app import store
from app.corpora.service import AlignedUtterance, samples_of
from app.corpora.tables import Utterance
from app.jobs import shards
from app.jobs.errands import Task
from app.models.catalogue import ModelInfo
from app.models.loading import ear_of
from phonoscope.acoustics.frames import SAMPLE_RATE
from phonoscope.alignment import Token
from phonoscope.discovery.units import Spoken
from phonoscope.errors import PhonoscopeError
from phonoscope.parallel import in_threads
from phonoscope.phones import PhoneSet
from phonoscope.progress import Progress

_STAGE = "Computing posteriorgrams"


@dataclass(frozen=True)
class _Wanted:
    key: str
    recording: str
    channel: int | None
    start: float
    end: float
    alignment: list[Token]


@dataclass(frozen=True)
class _Shard:
    model: ModelInfo
    wanted: list[_Wanted]


def _shard_of(model: ModelInfo, missing: Sequence[tuple[str, AlignedUtterance]]) -> _Shard:
    wanted = []
    for key, each in missing:
        at = each.utterance
        wanted.append(_Wanted(key, at.recording, at.channel, at.start, at.end, [*each.alignment]))
    return _Shard(model, wanted)


def _compute(shard: _Shard, progress: Progress) -> int:
    hear = ear_of(shard.model)

    def compute(each: _Wanted) -> None:
        place = Utterance(
            recording=each.recording, channel=each.channel, start=each.start, end=each.end
        )
        store.put_posteriorgram(each.key, hear(samples_of(place, SAMPLE_RATE)[0])(each.alignment))

    return len(list(in_threads(compute, shard.wanted, _STAGE, progress)))


COMPUTING = Task("compute posteriorgrams", _Shard, int, _compute)


def require_phones(utterances: Sequence[AlignedUtterance], phone_set: PhoneSet) -> None:
    spoken_in = {token.phone: each for each in utterances for token in each.alignment}
    for phone, each in spoken_in.items():
        try:
            phone_set.column(phone)
        except PhonoscopeError as error:
            raise PhonoscopeError(
                f"{each.utterance.name}: {error}, which the model speaks"
            ) from error


def posteriorgrams(
    utterances: Sequence[AlignedUtterance], model: ModelInfo, progress: Progress
) -> Iterator[Spoken]:
    require_phones(utterances, model.phone_set)
    keyed = [(model.key_for(each.utterance, each.alignment), each) for each in utterances]
    if missing := [
        (key, each) for key, each in keyed if not store.path_of("posteriorgrams", key).exists()
    ]:
        if model.kind == "external":
            raise PhonoscopeError(
                f"{missing[0][1].utterance.name} has no posteriorgram of {model.name};"
                " bring all of the corpus's with `phonoscope posteriorgrams`, under a new name"
            )
        shard_of = partial(_shard_of, model)
        list(shards.spread_as(COMPUTING, shard_of, missing, _STAGE, progress))
    for done, (key, each) in enumerate(keyed):
        progress("Reading posteriorgrams", done, len(keyed))
        yield Spoken(
            each.utterance.speaker.name,
            each.alignment,
            np.load(store.path_of("posteriorgrams", key)),
        )
