"""Comparing a student with a teacher: DTW, its features, the SVM and the statistics."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.svm import SVC

from phonoscope.comparison import evaluation, gop, svm, teachers
from phonoscope.comparison.comparing import compare
from phonoscope.comparison.design import PAPER_F, Student
from phonoscope.comparison.dtw import distances, warp
from phonoscope.comparison.features import FEATURES, word_features
from phonoscope.comparison.results import Outcome, summarise
from phonoscope.errors import PhonoscopeError
from phonoscope.phones import PhoneSet
from phonoscope.trainable.mfcc import mfcc, with_deltas

WORDS = [(0.1, 0.3, "ab"), (0.3, 0.5, "cd"), (0.5, 0.7, "ef")]


def said(text):
    """A posteriorgram with ten frames for each letter; a full stop is a pause."""
    columns = np.repeat([".abcdefx".index(letter) for letter in text], 10)
    return (np.eye(8)[columns] * 0.92 + 0.01).astype(np.float32)


def against_teacher(text):
    return compare(said(".abcdef."), said(text), WORDS, "inner", 0.01)


@pytest.mark.parametrize("shape", [(1, 1), (1, 7), (7, 1), (40, 63), (150, 31)])
def test_distances_are_the_papers_and_the_path_is_librosas(shape):
    import librosa

    random = np.random.default_rng(shape)
    teacher, student = (random.dirichlet(np.ones(9), n).astype(np.float32) for n in shape)
    expected = {"euclidean": cdist(teacher, student), "inner": -np.log(teacher @ student.T)}
    for metric, wanted in expected.items():
        matrix = distances(teacher, student, metric)
        assert matrix == pytest.approx(wanted, rel=1e-5)
        path, cost = warp(matrix)
        assert cost == pytest.approx(librosa.sequence.dtw(C=wanted, backtrack=False)[-1, -1])
        assert matrix[tuple(path.T)].sum() == pytest.approx(cost)
        assert path[[0, -1]].tolist() == [[0, 0], [shape[0] - 1, shape[1] - 1]]
        assert set(map(tuple, np.diff(path, axis=0))) <= {(0, 1), (1, 0), (1, 1)}


def test_input_that_cannot_be_compared_is_refused():
    long = np.zeros((8001, 1), np.float32)
    with pytest.raises(PhonoscopeError, match="too long"):
        distances(long, long, "euclidean")
    with pytest.raises(PhonoscopeError, match="finite"):
        distances(long[:2], long[:2] + np.nan, "inner")
    with pytest.raises(PhonoscopeError, match="has 8 values, and a student's 1"):
        distances(said("a"), long[:2], "euclidean")
    with pytest.raises(PhonoscopeError, match=r"'ef' starts at 0\.50 s"):
        compare(said(".ab"), said("ab"), WORDS, "inner", 0.01)


def test_word_times_reach_the_student_and_leave_pauses_out():
    carried = against_teacher("..aab...cd.eff.").student_words
    assert carried == [(0.2, 0.5, "ab"), (0.8, 1.0, "cd"), (1.1, 1.4, "ef")]


def test_a_wrong_or_missing_sound_shows_in_its_own_word():
    right = word_features(against_teacher(".abcdef."))
    assert right.shape == (3, len(FEATURES))
    assert right[:, FEATURES.index("word_path")] == pytest.approx(-np.log(0.93**2 + 7e-4), 1e-4)
    for text in (".abcxef.", ".abef."):
        worst = word_features(against_teacher(text))[:, FEATURES.index("phone_worst_path")]
        assert worst[1] > 3 > 1 > worst[0]


def test_features_are_finite_for_any_timing():
    random = np.random.default_rng(0)
    for _ in range(100):
        teacher, student = (random.normal(size=(n, 3)) for n in random.integers(1, 30, 2))
        edges = np.sort(random.uniform(0, len(teacher) * 0.02, 6)).reshape(3, 2)
        words = [(start, end, "word") for start, end in edges]
        comparison = compare(teacher, student, words, "euclidean", 0.02)
        assert np.isfinite(word_features(comparison)).all()
        assert (np.diff([word[:2] for word in comparison.student_words]) >= 0).all()


def test_the_stored_svm_decides_as_scikit_learns_does():
    random = np.random.default_rng(0)
    rows = random.normal(size=(600, 2))
    truth = np.hypot(*rows.T) > 1.4  # No line parts these.
    fitted = svm.fit(rows[:300], truth[:300], [str(at % 6) for at in range(300)])
    loaded = svm.Svm.from_bytes(fitted.to_bytes())
    assert evaluation.scores(truth[300:], loaded.risks(rows[300:]) >= loaded.threshold).f > 0.9
    standard = (rows - loaded.mean) / loaded.scale
    peer = SVC(C=loaded.cost, gamma=loaded.gamma, class_weight="balanced")
    expected = peer.fit(standard[:300], truth[:300]).decision_function(standard)
    assert loaded.margins(rows) == pytest.approx(expected, abs=0.02)
    with pytest.raises(PhonoscopeError, match="at least 2 speakers, and has them from 1"):
        svm.fit(rows, truth, ["one"] * 600)


def test_the_statistics_agree_with_scikit_learn_and_scipy():
    random = np.random.default_rng(0)
    truth = random.random(200) < 0.3
    risks = (truth + random.normal(size=200)).round(1)
    curve = evaluation.curve(truth, risks)
    assert curve.average_precision == pytest.approx(metrics.average_precision_score(truth, risks))
    flags = risks >= curve.best_threshold
    expected = metrics.precision_recall_fscore_support(truth, flags, average="binary")[:3]
    assert tuple(vars(evaluation.scores(truth, flags)).values()) == pytest.approx(expected)
    assert curve.f.max() == pytest.approx(expected[2])
    test = evaluation.mcnemar([1] * 14, [1] * 9 + [0] * 2 + [1] * 3, [0] * 9 + [1] * 5)
    assert (test.only_first, test.only_second) == (9, 2)
    assert test.p == pytest.approx(binomtest(9, 11).pvalue)
    assert evaluation.mcnemar(truth, flags, flags).p == 1


def test_gop_is_the_gap_between_the_forced_and_the_free_pass():
    hmm = gop.Hmm(PhoneSet("tiny", ("a", "b", "c", "sil"), ("sil",)), np.arange(10))
    # A pause, a, b, a pause, and c: each state is heard for two frames.
    heard = np.eye(12)[np.repeat([9, 0, 1, 2, 3, 4, 5, 9, 6, 7, 8], 2)] * 0.89 + 0.01
    right, wrong = np.log(0.9 / 0.1), np.log(0.01 / 0.1)
    assert hmm.word_features(heard, [("a", "b"), ("c",)]) == pytest.approx(
        np.array([[0, 0, right, right]] * 2), abs=1e-5
    )
    largest, mean, _, least = hmm.word_features(heard, [("a", "c"), ("c",)])[0]
    assert (largest, least) == pytest.approx((right - wrong, wrong))
    assert largest / 2 <= mean + 1e-5 < largest
    assert np.isfinite(hmm.word_features(heard[:2], [("a", "b"), ("c",)])).all()


def test_an_ordering_is_decided_only_where_speakers_agree():
    test = [Student(None, (), str(at), (), (), {0: True, 1: False}) for at in range(20)]
    outcomes = dict.fromkeys(PAPER_F, Outcome([1, 0] * 20, 0.5))
    _, _, _, mfcc_system, gp_system, gop_system = PAPER_F
    outcomes[mfcc_system] = Outcome([0, 1] * 10 + [1, 0] * 10, 0.5)
    outcomes[gop_system] = Outcome([0, 0] + [1, 0] * 19, 0.5)
    found = {(o.first, o.second): o for o in summarise(outcomes, test, 0).orderings}
    assert found["GOP", "MFCC"].verdict == "holds"
    assert found["MFCC", gp_system.title].verdict == "reversed"
    assert (found["MFCC", "GP"].difference, found["MFCC", "GP"].only_second) == (-0.5, 20)
    assert found["DBN both/both", "GOP"].verdict == "undecided"


def test_teachers_match_the_students_gender_where_they_can():
    readings = [("ann", "f"), ("bob", "m"), ("eve", "f"), ("kim", None)]
    assert teachers.matched(readings, teachers.gender_of({"Sex": " Female"})) == ["ann", "eve"]
    assert len(teachers.matched(readings, teachers.gender_of({}))) == 4
    assert teachers.matched(readings[:1], "m") == ["ann"]


def test_one_synthetic_voices_word_times_carry_to_the_others():
    words = ["she", "took", "seven", "big", "ships", "north"]
    one, other = (teachers.synthesise(words, name) for name in teachers.voices_for(None))
    one = teachers.Teacher.from_bytes(one.to_bytes())
    assert one.synthetic
    frames = [with_deltas(mfcc(teacher.samples)) for teacher in (one, other)]
    carried = compare(*frames, one.words, "euclidean", 0.01).student_words
    assert [word for _, _, word in carried] == words
    assert np.abs(np.subtract(*([w[:2] for w in s] for s in (carried, other.words)))).mean() < 0.04
