"""Rebuild the default model, its native reference and its card.

python -m phonoscope.training DATA

DATA holds `librispeech` and `speechocean762`, both CC BY 4.0. Of the experts' scores, only those
of the training learners are used.
"""

import argparse
import json
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from joblib import cpu_count
from safetensors.torch import save

from phonoscope import audio, shipped
from phonoscope.acoustics.aligner import Aligner, force
from phonoscope.acoustics.card import Card, CorpusUse
from phonoscope.acoustics.default_model import DefaultModel, Hearing
from phonoscope.acoustics.encoder import Encoder, Features, prepared, stock_network
from phonoscope.acoustics.frames import FRAME_STEP, SAMPLE_RATE
from phonoscope.acoustics.front_end import FrontEnd
from phonoscope.acoustics.heads import Heads
from phonoscope.acoustics.probe import Told, frame_accuracy, wrong_phone_test
from phonoscope.alignment import Alignment
from phonoscope.corpus.listing import Utterance
from phonoscope.discovery.reference import write_reference
from phonoscope.discovery.units import Spoken
from phonoscope.errors import PhonoscopeError
from phonoscope.language.lexicon import read_pronunciations
from phonoscope.parallel import in_threads
from phonoscope.phones import ARPABET
from phonoscope.training.bootstrap import first_alignment
from phonoscope.training.conditions import varied
from phonoscope.training.fit import Example, fit_aligner, fit_phonemic
from phonoscope.training.marks import MARKED_UNDER, read_marks
from phonoscope.training.narrowing import narrow
from phonoscope.training.split import read_split

SEED = 0


@dataclass(frozen=True)
class Heard:
    utterance: Utterance
    features: Features
    alignment: Alignment


def log(stage: str, done: int, total: int) -> None:
    if done == total or done % 500 == 0:
        print(f"{stage}: {done} of {total}", flush=True)


def build(data: Path, out: Path) -> None:
    parts = read_split(data)
    training = parts["native_training"] + parts["learner_training"]
    print("Aligning with pocketsphinx", flush=True)
    with ProcessPoolExecutor(cpu_count()) as pool:
        first = list(pool.map(first_alignment, training, chunksize=10))

    out.mkdir(parents=True, exist_ok=True)
    narrowing = out / shipped.FRONT_END.name
    torch.manual_seed(SEED)
    speech = torch.cat([prepared(audio.read(u.recording, SAMPLE_RATE)) for u in training])
    wide = FrontEnd.of(stock_network().feature_extractor)
    narrowing.write_bytes(save(narrow(wide, varied(speech), log)))

    torch.set_num_threads(1)
    encoder, everything = Encoder(None, narrowing), [u for part in parts.values() for u in part]
    encoded = in_threads(
        lambda u: encoder(audio.read(u.recording, SAMPLE_RATE)).to(torch.half),
        everything,
        "Encoding",
        log,
    )
    features = dict(zip((utterance.name for utterance in everything), encoded, strict=True))

    torch.set_num_threads(cpu_count())
    torch.manual_seed(SEED)
    heads = Heads().eval()
    fit_aligner(
        heads.aligner,
        [
            Example(features[u.name].for_aligner, a)
            for u, a in zip(training, first, strict=True)
            if a
        ],
        log,
    )
    heads.half().float()  # From here on, the weights as they will be stored.

    heard: dict[str, list[Heard]] = {part: [] for part in parts}
    # The experts scored these phones, so they are what the learners' marks refer to.
    given = read_pronunciations(data / "speechocean762" / "resource" / "text-phone")
    words_of = Aligner(DefaultModel, given=given).words
    for part, utterances in parts.items():
        for utterance in utterances:
            own = features[utterance.name]
            hearing, seconds = Hearing(heads, own.to(torch.float)), len(own[0]) * FRAME_STEP
            with suppress(PhonoscopeError):
                heard[part].append(
                    Heard(utterance, own, force(hearing, words_of(utterance), seconds))
                )
        print(f"{part}: {len(heard[part])} of {len(utterances)} utterances aligned", flush=True)
    marks = read_marks(data / "speechocean762")
    examples = [
        Example(
            h.features.for_phones,
            h.alignment,
            [
                at
                for at, t in enumerate(h.alignment)
                if h.utterance.name in marks
                and marks[h.utterance.name].phones[t.word_index, t.phone_index] < MARKED_UNDER
            ],
        )
        for h in heard["native_training"] + heard["learner_training"]
    ]
    fit_phonemic(heads.phonemic, examples, log)
    heads.half().float()

    ears: dict[str, Callable[[Heard], Told]] = {
        "default": lambda each: Hearing(heads, each.features.to(torch.float)).posteriorgram,
        "acoustic": lambda each: Hearing(heads, each.features.to(torch.float)).acoustic,
    }
    stored = save(
        {name: w.half() if w.is_floating_point() else w for name, w in heads.state_dict().items()},
    )
    (out / shipped.WEIGHTS.name).write_bytes(stored)
    reference = [
        Spoken(h.utterance.speaker, h.alignment, ears["default"](h)(h.alignment))
        for h in heard["native_reference"]
    ]
    write_reference(out / shipped.REFERENCE.name, reference, SEED)
    cards = {name: asdict(card_of(ear, heard)) for name, ear in ears.items()}
    (out / shipped.CARD.name).write_text(json.dumps(cards, indent=1) + "\n")


def card_of(ear: Callable[[Heard], Told], heard: dict[str, list[Heard]]) -> Card:
    def use(
        corpus: str, native: bool, trained: Sequence[Heard], tested: Sequence[Heard]
    ) -> CorpusUse:
        return CorpusUse(
            corpus,
            native,
            speakers=len({each.utterance.speaker for each in trained}),
            hours=round(
                sum(len(each.features.for_phones) for each in trained) * FRAME_STEP / 3600, 2
            ),
            own_labels=0,
            held_out=sorted({each.utterance.speaker for each in tested}),
            accuracy=frame_accuracy(
                ((ear(h)(h.alignment), h.alignment) for h in tested), ARPABET, FRAME_STEP
            ),
        )

    return Card(
        [
            use("LibriSpeech", True, heard["native_training"], heard["native_unused"]),
            use("speechocean762", False, heard["learner_training"], heard["learner_tuning"]),
        ],
        wrong_phone_test(
            ((ear(each), each.alignment) for each in heard["native_unused"]), ARPABET, FRAME_STEP
        ),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, default=shipped.FOLDER)
    arguments = parser.parse_args()
    build(arguments.data, arguments.out)
