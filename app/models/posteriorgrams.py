"""A corpus's posteriorgrams under a model: computed once, then read from the store."""

from collections.abc import Iterator, Sequence

import numpy as np

from app import store
from app.corpora.service import AlignedUtterance, samples_of
from app.models.catalogue import ModelInfo
from app.models.loading import ear_of
from phonoscope.acoustics.frames import SAMPLE_RATE
from phonoscope.discovery.units import Spoken
from phonoscope.errors import PhonoscopeError
from phonoscope.parallel import in_threads
from phonoscope.phones import PhoneSet
from phonoscope.progress import Progress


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
                f"the posteriorgram of {missing[0][1].utterance.name} is gone from the data folder"
            )
        hear = ear_of(model)

        def compute(item: tuple[str, AlignedUtterance]) -> None:
            key, each = item
            store.put_posteriorgram(
                key, hear(samples_of(each.utterance, SAMPLE_RATE)[0])(each.alignment)
            )

        list(in_threads(compute, missing, "Computing posteriorgrams", progress))
    for done, (key, each) in enumerate(keyed):
        progress("Reading posteriorgrams", done, len(keyed))
        yield Spoken(
            each.utterance.speaker.name,
            each.alignment,
            np.load(store.path_of("posteriorgrams", key)),
        )
