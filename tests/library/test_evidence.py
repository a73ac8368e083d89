"""Discovery on made-up posteriorgrams, where the right answer is known."""

import numpy as np
import pytest

from phonoscope.alignment import Token
from phonoscope.discovery.parameters import Parameters
from phonoscope.discovery.pipeline import discover
from phonoscope.discovery.units import Spoken, gather
from phonoscope.phones import ARPABET

PHONES = ["n", "aa", "l", "iy", "th", "uw", "s", "eh"]
BETWEEN = {"n": 0.55, "l": 0.45}
K = len(PHONES) + 1


def corpus(said=None, speakers=range(20), words=range(5), phones=PHONES, unit="segment", meant="n"):
    """Twenty speakers. The given ones say `meant` as `said` in the given words, of ten."""
    random, spoken = np.random.default_rng(0), []
    for speaker in range(20):
        for word in [*range(10)] * 3:
            rows = random.dirichlet(np.ones(40), len(phones)) * 0.01
            for row, phone in zip(rows, phones, strict=True):
                is_off = said and phone == meant and speaker in speakers and word in words
                for heard, share in (said if is_off else {phone: 1}).items():
                    row[ARPABET.column(heard)] += share * 0.99
            tokens = [
                Token(0, f"word{word}", at, phone, at * 0.08, (at + 1) * 0.08)
                for at, phone in enumerate(phones)
            ]
            spoken.append(Spoken(f"s{speaker}", tokens, rows.repeat(4, axis=0)))
    return gather(spoken, ARPABET, 0.02, unit, 3)


def run(learners, natives=None, metadata=None, **options):
    parameters = Parameters(k=K, restarts=3, resamples=3, **options)
    return discover(learners, natives or corpus(), ARPABET, parameters, metadata)


def leftover(result):
    (finding,) = [finding for finding in result.findings if finding.group == 3]
    return finding


@pytest.mark.parametrize("unit", ["segment", "frame"])
def test_a_sound_between_two_phones_is_found_and_named(unit):
    result = run(corpus(BETWEEN, unit=unit), corpus(unit=unit), unit=unit)
    found = leftover(result)
    assert (found.name, found.candidate, found.rank) == ("n_l", True, 1)
    assert (found.evidence.tokens, found.evidence.speakers, found.evidence.words) == (300, 20, 5)
    assert (found.evidence.seed_stability, found.evidence.speaker_stability) == (1, 1)
    assert (result.token_clusters == found.id).sum() == 300
    assert sorted(f.name for f in result.findings if f.group == 1) == sorted(PHONES)


@pytest.mark.parametrize(
    ("learners", "natives", "status"),
    [
        ({"said": {"n": 0.6, "sil": 0.4}}, {}, "silence"),
        ({"said": {"n": 0.86, "l": 0.14}}, {}, "split"),
        ({"said": {"m": 1}}, {}, "substitution"),
        ({"said": {"n": 0.5, "aa": 0.5}}, {}, "transition"),
        ({"said": BETWEEN, "speakers": [3]}, {}, "one speaker"),
        ({"said": BETWEEN, "words": [3]}, {}, "one word"),
        ({"said": BETWEEN}, {"said": BETWEEN}, "as common in natives"),
    ],
)
def test_a_cluster_that_is_no_candidate_says_why(learners, natives, status):
    result = run(corpus(**learners), corpus(**natives))
    odd = min(result.findings, key=lambda f: (f.name == "n", f.group != 3, -f.peaks[1].probability))
    assert odd.status == status
    assert not any(finding.candidate for finding in result.findings)


def test_a_plain_substitution_is_a_finding_and_never_a_candidate():
    result = run(corpus({"s": 1}, meant="th"))
    (swap,) = result.substitutions
    assert (swap.canonical, swap.heard, swap.learner_rate, swap.native_rate) == ("th", "s", 0.5, 0)
    assert not any(finding.candidate for finding in result.findings)


def test_the_same_tokens_are_weaker_evidence_from_fewer_speakers():
    natives = corpus(BETWEEN, range(10), [0])
    spread = leftover(run(corpus(BETWEEN, range(20), range(2)), natives)).evidence
    bunched = leftover(run(corpus(BETWEEN, range(4), range(10)), natives)).evidence
    assert spread.ratio == pytest.approx(4) == bunched.ratio
    assert bunched.ratio_low < 0.6 * spread.ratio_low


def test_a_corpus_rich_in_one_phone_does_not_look_non_native():
    rich = corpus(BETWEEN, phones=[*PHONES, "n", "eh", "n", "eh", "n", "eh"])
    result = run(rich, corpus(BETWEEN))
    assert next(f for f in result.findings if f.name == "n_l").evidence.ratio == pytest.approx(1)


def test_a_candidate_is_split_by_speaker_metadata():
    metadata = {f"s{n}": {"age": "8" if n < 10 else "25"} for n in range(20)}
    groups = leftover(run(corpus(BETWEEN, range(10)), metadata=metadata)).evidence.subgroups["age"]
    assert [(group.label, group.tokens) for group in groups] == [("under 12", 150), ("18 to 29", 0)]


def test_a_token_shorter_than_a_frame_keeps_its_place_when_frames_are_the_unit():
    bounds = [0, 0.021, 0.029, 0.08]
    tokens = [Token(0, "nil", at, p, *bounds[at : at + 2]) for at, p in enumerate(PHONES[:3])]
    units = gather([Spoken("s", tokens, np.eye(40)[:4])], ARPABET, 0.02, "frame", 3)
    result = discover(units, units, ARPABET, Parameters(k=2, restarts=1, resamples=0))
    assert result.tokens.token.tolist() == [0, 1, 2]
    assert result.tokens.rows.columns[1, 0] == 1
