"""Loading models. torch is imported only here, and only when a model has to run."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from app import store
from app.models.catalogue import ModelInfo
from app.settings import settings
from phonoscope.acoustics.probe import Told
from phonoscope.audio import Samples
from phonoscope.trainable.mfcc import mfcc
from phonoscope.trainable.recipe import Recipe

if TYPE_CHECKING:
    from phonoscope.acoustics.default_model import DefaultModel, Hearing
    from phonoscope.assessor.model import AssessorModel
    from phonoscope.trainable.network import Network


def default_model() -> DefaultModel:
    _one_thread_an_utterance()
    return _loaded_default()


def assessor_model() -> AssessorModel:
    _one_thread_an_utterance()
    return _loaded_assessor()


def trained_network(model: ModelInfo) -> Network:
    from safetensors.torch import load

    from phonoscope.acoustics.hardware import best_device
    from phonoscope.trainable.network import Network

    _one_thread_an_utterance()
    network = Network(Recipe(**model.recipe), model.phone_set)
    network.load_state_dict(load(store.path_of("models", model.fingerprint).read_bytes()))
    return network.to(best_device()).eval()


def ear_of(model: ModelInfo) -> Callable[[Samples], Told]:
    if model.kind != "shipped":
        network = trained_network(model)
        return lambda samples: network.hear(mfcc(samples))
    default = default_model()
    return lambda samples: shipped_reading(model, default.hear(samples))


def shipped_reading(model: ModelInfo, hearing: Hearing) -> Told:
    return hearing.acoustic if model.name == "acoustic" else hearing.posteriorgram


@cache
def _loaded_assessor() -> AssessorModel:
    from phonoscope.assessor.model import AssessorModel

    return AssessorModel(settings().assessor_encoder)


@cache
def _loaded_default() -> DefaultModel:
    from phonoscope.acoustics.default_model import DefaultModel

    return DefaultModel(settings().encoder)


def _one_thread_an_utterance() -> None:
    """Faster than all cores on each utterance, and the numbers do not depend on the core count."""
    import torch

    torch.set_num_threads(1)
