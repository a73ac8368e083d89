import json

import numpy as np
import pytest
from praatio import textgrid

from phonoscope.alignment import Token
from phonoscope.assessment.labels import read_labels
from phonoscope.assessment.learning import Examples, held_out_speakers, learn
from phonoscope.assessment.matching import Prompt, match, token_labels
from phonoscope.comparison.mixture import Mixture, fit_mixture
from phonoscope.errors import PhonoscopeError
from tests.helpers import write_files, zipped

WORDS = "utterance\tword_index\tword\texpert_accuracies\n"
PHONES = "utterance\tword_index\tword\tphone_index\tphone\taccuracy\n"


def marks(labels):
    return {
        name: [
            (w.mispronounced, [p.mispronounced for p in w.phones.values()]) for w in own.values()
        ]
        for name, own in labels.items()
    }


def annotation(path, tags):
    grid = textgrid.Textgrid(0, 9)
    grid.addTier(textgrid.IntervalTier("words", [(0, 3, "the"), (4, 6, "noise")], 0, 9))
    phones = [(at, at + 1, tag) for at, tag in enumerate(tags)]
    grid.addTier(textgrid.IntervalTier("phones", phones, 0, 9))
    path.parent.mkdir(parents=True, exist_ok=True)
    grid.save(str(path), "long_textgrid", includeBlankSpaces=True)


def test_a_word_counts_only_where_its_judges_agree(tmp_path):
    rows = "u\t0\tWE\t10 7 9\nu\t1\tCALL\t6 3 5\nu\t2\tIT\t10 6 10\n"
    phones = "u\t2\tIT\t0\tIH0\t0.8\nu\t2\tIT\t1\tT\t1.0\n"
    folder = write_files(tmp_path, {"words.tsv": WORDS + rows, "phones.tsv": PHONES + phones})
    assert marks(read_labels(folder)) == {"u": [(None, [True, False]), (False, []), (True, [])]}


def test_a_table_as_a_spreadsheet_saves_it_means_the_same(tmp_path):
    typed = (
        "Marks\r\n\r\nUtterance;Word index;Phone index;Accuracy\r\n7;0;0;0,4\r\n;;;\r\n7;0;1;2\r\n"
    )
    (tmp_path / "marks.csv").write_text(typed, encoding="utf-16")
    labels = read_labels(tmp_path / "marks.csv")
    assert marks(match(labels, {"007": Prompt("a", ["it"])}).labels) == {
        "007": [(True, [True, False])]
    }


def test_scores_json_is_read_from_a_zip_with_phones_as_text_or_as_a_list(tmp_path):
    words = [
        {"text": "WE", "accuracy": 10, "phones": "W IY0", "phones-accuracy": [2, 1.8]},
        {"text": "GO", "accuracy": 3, "phones": ["G", "OW0"], "phones-accuracy": [2, 0.2]},
    ]
    scores = json.dumps({"u": {"text": "WE GO", "accuracy": 8, "words": words}})
    write_files(tmp_path, {"a.zip": zipped({"resource/scores.json": scores})})
    labels = read_labels(tmp_path / "a.zip")
    assert marks(labels) == {"u": [(False, [False, False]), (True, [False, True])]}
    aligned = [Token(1, "go", 0, "k", 0, 1), Token(1, "go", 1, "ow", 1, 2)]
    assert token_labels(labels["u"], aligned) == [None, True]


def test_l2_arctics_annotations_are_read_and_its_forced_alignments_are_not(tmp_path):
    annotation(tmp_path / "ABA/annotation/a1.TextGrid", ["DH, D, s", "AH0", "", "sp", "Z", "UW1"])
    annotation(tmp_path / "ABA/textgrid/a1.TextGrid", ["DH", "AH0", "", "sp", "Z", "UW1"])
    annotation(
        tmp_path / "SKA/annotation/a1.TextGrid", ["DH", "AH0", "sil,N,a", "", "Z,sil,d", "UW1"]
    )
    corpus = {f"{who}-a1": Prompt(who, ["the", "noise"]) for who in ("ABA", "SKA")}
    assert marks(match(read_labels(tmp_path), corpus).labels) == {
        "ABA-a1": [(True, [True, False]), (False, [False, False])],
        "SKA-a1": [(True, [False, False]), (True, [True, False])],
    }


def test_one_mistyped_tag_costs_only_its_own_utterance(tmp_path):
    annotation(tmp_path / "ABA/annotation/a1.TextGrid", ["DH,D", "AH0", "", "sp", "N", "OY1"])
    annotation(tmp_path / "ABA/annotation/a2.TextGrid", ["DH,err,s", "AH0", "", "sp", "N", "OY1"])
    assert list(read_labels(tmp_path, left_out := [])) == ["ABA/a2"]
    assert [(each.file, each.reason[:17]) for each in left_out] == [("ABA/a1", "at 0.00 s, 'DH,D'")]
    with pytest.raises(PhonoscopeError, match="the labels of ABA/a1"):
        read_labels(tmp_path)


def test_a_word_is_the_same_however_its_rows_spell_it(tmp_path):
    rows = "u\t0\tCAF\u00c9\t0\tK\t2\nu\t0\tcafe\u0301.\t1\tAE\t0\n"
    assert marks(read_labels(write_files(tmp_path, {"a.tsv": PHONES + rows}))) == {
        "u": [(True, [False, True])]
    }


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.tsv", WORDS + "u\t0\tWE\t11\n", "row 2: a word's accuracy runs from 0 to 10"),
        ("a.tsv", WORDS + "u\tfirst\tWE\t1\n", "word_index is 'first'"),
        ("a.tsv", WORDS + "u\t0\tWE\t1\nu\t0\tWE\t9\n", "already has another label"),
        ("a.csv", "utterance,word_index,correct\nu,0,maybe\n", "neither true nor false"),
        ("a.csv", "utterance,word_index,grade\nu,0,1\n", "exactly one of the columns"),
        ("a.csv", "utterance,word_index,correct\nu,1,no\nu,2,yes\n", "no word_index is 0"),
        ("a.csv", "utterance,word_index,phone_index,correct\nu,0,1,no\n", "no phone_index is 0"),
        ("a.tsv", WORDS, "holds no labels"),
        ("a.json", '{"u": {"words": [{"text": "WE"}]}}', "u: words: 0: accuracy"),
        ("a.TextGrid", "notes", "cannot be read as a TextGrid"),
    ],
)
def test_labels_that_cannot_be_trusted_are_refused_with_the_cause(tmp_path, name, content, cause):
    with pytest.raises(PhonoscopeError, match=cause):
        read_labels(write_files(tmp_path, {name: content}) / name)


def test_labels_of_other_words_or_utterances_are_counted(tmp_path):
    write_files(tmp_path, {"a.tsv": WORDS + "u\t1\tWE\t1\nv\t0\tWE\t1\n"})
    matched = match(read_labels(tmp_path), {"u": Prompt("a", ["we", "go"])})
    assert (matched.labels, matched.elsewhere) == ({}, 1)
    assert matched.problems[0].reason == "its word 1 is 'go', and the label's is 'WE'"


def test_held_out_speakers_change_the_measure_and_not_the_detector():
    random, truth = np.random.default_rng(0), np.arange(20) < 5
    speakers = [
        Examples(name, np.float32(random.normal(5 * truth[:, None], 1, (1, 20, 3))), truth)
        for name in "abcdefgh"
    ]
    unseen = held_out_speakers(speakers, 0.25, seed=0)
    inverted = [Examples(e.speaker, e.features, truth ^ (e.speaker in unseen)) for e in speakers]
    (detector, measured), (same, worse) = learn(speakers, unseen, 0), learn(inverted, unseen, 0)
    assert detector.to_bytes() == same.to_bytes()
    assert (measured.scores.f, worse.scores.f) == (1, 0)
    assert (measured.training.speakers, measured.held_out.examples) == (6, 40)
    with pytest.raises(PhonoscopeError, match="at least 3 speakers"):
        held_out_speakers(speakers[:2], 0.25, 0)


def test_a_stored_mixture_gives_bayes_posteriors():
    from scipy.stats import norm

    frames = np.random.default_rng(0).normal(size=(200, 3)).astype(np.float32)
    mixture = Mixture.from_bytes(fit_mixture(frames, 0, gaussians=4).to_bytes())
    joint = mixture.weights * norm.pdf(frames[:, None], mixture.means, mixture.variances**0.5).prod(
        2
    )
    assert mixture.posteriorgram(frames) == pytest.approx(joint / joint.sum(1)[:, None], abs=1e-5)
