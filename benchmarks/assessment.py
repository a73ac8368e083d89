"""The default assessor against the experts, on natives, and on recordings of another text."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from app.corpora.sources import make_aligner
from app.models.loading import assessor_model
from benchmarks.graded import Graded, grade, learners_of
from benchmarks.workspace import SPLIT, Workspace
from phonoscope import audio
from phonoscope.acoustics.aligner import force
from phonoscope.acoustics.frames import SAMPLE_RATE
from phonoscope.acoustics.viterbi import Word, words_of
from phonoscope.alignment import Alignment
from phonoscope.assessment.scoring import assess
from phonoscope.assessor.model import Hearing
from phonoscope.comparison import evaluation
from phonoscope.corpus.listing import Listing
from phonoscope.corpus.scan import scan
from phonoscope.errors import PhonoscopeError
from phonoscope.phones import ARPABET

OLDEST_CHILD, RESAMPLES, SWAPS_AN_UTTERANCE, OTHER_TEXTS = 15, 500, 3, 300
VOWELS = {phone for phone in ARPABET.phones if phone[0] in "aeiou"}
CONSONANTS = set(ARPABET.phones) - VOWELS - {"sil"}


def figures(graded: Sequence[Graded]) -> tuple[float, evaluation.Scores]:
    ours = np.concatenate([each.assessment.scores for each in graded])
    experts = np.concatenate([each.expert_scores for each in graded])
    truth = np.concatenate([each.mispronounced[each.unanimous] for each in graded])
    flags = np.concatenate([each.assessment.word_flags[each.unanimous] for each in graded])
    return float(np.corrcoef(ours, experts)[0, 1]), evaluation.scores(truth, flags)


def report(group: str, graded: Sequence[Graded]) -> None:
    """Intervals resample speakers."""
    speakers: dict[str, list[Graded]] = {}
    for each in graded:
        speakers.setdefault(each.utterance.speaker, []).append(each)
    draws = np.random.default_rng(0).choice(list(speakers), (RESAMPLES, len(speakers)))
    again = [figures([each for name in draw for each in speakers[name]]) for draw in draws]
    low, high = np.percentile([(r, words.f) for r, words in again], [2.5, 97.5], axis=0)
    r, words = figures(graded)
    print(
        f"{group}, {len(speakers)} speakers: phone correlation {r:.3f} ({low[0]:.3f} to"
        f" {high[0]:.3f}); word F {words.f:.3f} ({low[1]:.3f} to {high[1]:.3f}), precision"
        f" {words.precision:.3f}, recall {words.recall:.3f}; of"
        f" {sum(each.unanimous.sum() for each in graded)} unanimous words"
        f" {sum(each.mispronounced.sum() for each in graded)} are mispronounced"
    )


def swapped(alignment: Alignment, at: int, phone: str) -> list[Word]:
    told = list(alignment)
    told[at] = told[at]._replace(phone=phone)
    return words_of(told)


def natives(listing: Listing) -> None:
    random, flags, misnamed = np.random.default_rng(0), [], []
    named: dict[str, list[bool]] = {"any other phone": [], "another of its class": []}
    for each in make_aligner(None, None, assessor_model).align_corpus(listing):
        assert isinstance(each.hearing, Hearing)
        found = assess(each.hearing, each.alignment)
        flags += found.word_flags.tolist()
        misnamed += [t.phone != h for t, h in zip(each.alignment, found.heard_as, strict=True)]
        for at in random.integers(len(each.alignment), size=SWAPS_AN_UTTERANCE).tolist():
            spoken = each.alignment[at].phone
            pools = VOWELS | CONSONANTS, VOWELS if spoken in VOWELS else CONSONANTS
            for hits, pool in zip(named.values(), pools, strict=True):
                words = swapped(each.alignment, at, str(random.choice(sorted(pool - {spoken}))))
                hits.append(False)
                with suppress(PhonoscopeError):
                    told = force(each.hearing, words, len(each.samples) / SAMPLE_RATE)
                    hits[-1] = assess(each.hearing, told).heard_as[at] == spoken
    print(f"Natives: {np.mean(flags):.2%} of {len(flags)} words flagged; {listing.problems}")
    print(f"With the right text, {np.mean(misnamed):.1%} of phones are heard as something else")
    for kind, hits in named.items():
        print(f"Swapped for {kind}: the spoken phone named in {np.mean(hits):.1%} of {len(hits)}")


def other_texts(listing: Listing) -> None:
    random = np.random.default_rng(0)
    pairs = [random.choice(len(listing.utterances), 2, replace=False) for _ in range(OTHER_TEXTS)]
    listing.utterances = [
        replace(listing.utterances[own], transcript=listing.utterances[other].transcript)
        for own, other in pairs
        if listing.utterances[own].transcript != listing.utterances[other].transcript
    ]
    scored = sum(1 for _ in make_aligner(None, None, assessor_model).align_corpus(listing))
    print(f"With another utterance's text, {scored} of {len(listing.utterances)} are still scored")


def silences(graded: Sequence[Graded]) -> None:
    """The room's sound before a learner starts, repeated to 2.5 s, with that learner's text."""
    with tempfile.TemporaryDirectory() as folder:
        for each in graded[::5]:
            if (end := each.assessment.alignment[0].start - 0.15) > 0.35:
                room = audio.read(each.utterance.recording, SAMPLE_RATE, 0.05, end)
                repeated = np.resize([*room, *room[::-1]], int(2.5 * SAMPLE_RATE))
                stem = Path(folder, each.utterance.name)
                stem.with_suffix(".wav").write_bytes(audio.wav_bytes(repeated, SAMPLE_RATE))
                stem.with_suffix(".txt").write_text(each.utterance.transcript)
        listing = scan(Path(folder))
        scored = sum(1 for _ in make_aligner(None, None, assessor_model).align_corpus(listing))
    print(f"Of {len(listing.utterances)} silent rooms, {scored} are still scored")


def main() -> None:
    space = Workspace(__doc__)
    listing = learners_of(space)
    graded = grade(space, listing)
    refused = Counter(problem.reason for problem in listing.problems)
    print(f"{len(graded)} utterances, counting those that users would see refused: {refused}")
    ages = {name: int(facts["age"]) for name, facts in listing.speaker_metadata.items()}
    report("All", graded)
    report("Children", [each for each in graded if ages[each.utterance.speaker] <= OLDEST_CHILD])
    report("Adults", [each for each in graded if ages[each.utterance.speaker] > OLDEST_CHILD])
    other_texts(learners_of(space))
    silences(graded)

    unseen = scan(space.data / "librispeech")
    part = SPLIT["native_reference" if space.tuning else "native_unused"]
    unseen.utterances = [each for each in unseen.utterances if each.speaker in part]
    natives(unseen)
    if not space.tuning:
        print("TIMIT, from the text:")
        natives(scan(space.text_only(space.data / "timit-sample")))


if __name__ == "__main__":
    main()
