"""The demo's corpus: synthetic voices that read made-up sentences, with learner errors planted."""

from pathlib import Path

import numpy as np
import soundfile

from phonoscope import audio, synthesis
from phonoscope.acoustics.frames import SAMPLE_RATE
from phonoscope.language.lexicon import Lexicon
from phonoscope.parallel import in_threads
from phonoscope.progress import Progress

# A speaker makes about two thirds of these errors, each in about half of its phone's tokens.
PLANTED = {"v": "f", "z": "s", "th": "s", "dh": "d", "n": "l", "ih": "iy", "ae": "eh", "b": "p"}
_ERRORS_MADE, _ERROR_RATE = 0.67, 0.5

# Words that are stressed on their first vowel, and that between them hold every English phone.
_WHO = (
    "my father,the nervous boy,that young judge,his brother,a thirsty cook,our"
    " neighbor,this little girl,the clever farmer,your mother,a joyful child,the usual"
    " driver,nine women"
)
_DID = (
    "found,gives,loves,bought,chose,saves,took,measured,pushed,never"
    " needs,threw,joined,leaves,has,should bring,put"
)
_WHAT = (
    "five black shoes,the silver van,three thin books,seven brown cows,a bag of"
    " treasure,those heavy toys,twelve fresh eggs,some sweet oranges,both yellow chairs,a"
    " visual puzzle,nothing new,the big zebra"
)
_WHERE = (
    "near the river,in the south,on thursday,at the zoo,with pleasure,by the old"
    " church,every month,after dinner,in a wooden house,this evening,over the bridge,with a"
    " loud voice"
)
_WEAK = {"a", "the", "of", "in", "on", "at", "by", "with", "his", "has"}


def synthesise_corpus(
    folder: Path,
    speakers: int,
    sentences: int,
    progress: Progress,
    seed: int = 0,
    errors: bool = True,
) -> None:
    """Write `<speaker>/<utterance>.flac` with a `.txt` beside each."""
    lexicon = Lexicon()
    progress("Loading the voices", 0, 0)
    voices = [synthesis.voice(name) for name in synthesis.VOICES]

    def speak(job: tuple[int, int]) -> None:
        speaker, sentence = job
        habits, random = (
            np.random.default_rng([seed, speaker]),
            np.random.default_rng([seed, speaker, sentence + 1]),
        )
        made = {
            meant: said
            for meant, said in PLANTED.items()
            if errors and habits.random() < _ERRORS_MADE
        }
        size, slowness = habits.uniform(0.92, 1.12), habits.uniform(1.0, 1.2)
        text = " ".join(random.choice(slot.split(",")) for slot in (_WHO, _DID, _WHAT, _WHERE))
        words = []
        for word in text.split():
            phones = tuple(
                made.get(p, p) if random.random() < _ERROR_RATE else p
                for p in lexicon.pronunciations(word)[0]
            )
            first_vowel = next(at for at, phone in enumerate(phones) if synthesis.is_vowel(phone))
            words.append(synthesis.spell(phones, None if word in _WEAK else first_vowel))
        voice = voices[speaker % len(voices)]
        # Played faster or slower, one voice passes for a smaller or larger speaker.
        samples = audio.resample(voice.say(words, slowness * size), voice.rate * size, SAMPLE_RATE)
        samples = np.pad(samples * (0.5 / np.abs(samples).max()), SAMPLE_RATE // 5)
        name = f"synthetic-{speaker + 1:02}"
        stem = folder / name / f"{name}-{sentence + 1:02}"
        stem.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(
            stem.with_suffix(".flac"), samples + random.normal(0, 1e-3, len(samples)), SAMPLE_RATE
        )
        stem.with_suffix(".txt").write_text(text.capitalize() + ".\n", encoding="utf-8")

    jobs = [(speaker, sentence) for speaker in range(speakers) for sentence in range(sentences)]
    list(in_threads(speak, jobs, "Synthesising speech", progress))
