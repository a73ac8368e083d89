"""Every vote here is simulated."""

import numpy as np
import openpyxl
import pytest

from benchmarks.simulated_listeners import COIN, EQUAL, GUESS, P1, P2, WEAK_ANCHORS, simulate
from phonoscope.errors import PhonoscopeError
from phonoscope.listening.agreement import fleiss_kappa, krippendorff_alpha
from phonoscope.listening.tally import tally
from phonoscope.listening.verdicts import holm
from phonoscope.listening.votes import Vote, read_votes
from phonoscope.sheets import as_text

AMBIGUOUS = (0.35, 0.35, 0.1, 0.2)


def studies(count, kinds, listeners, anchors=(P1, P2)):
    random = np.random.default_rng(0)
    return [tally(simulate(kinds, listeners, random, anchors))[0] for _ in range(count)]


def test_alpha_matches_krippendorffs_example_with_missing_data():
    # Krippendorff (2011), Computing Krippendorff's Alpha-Reliability, example C.
    observers = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    counts = [[unit.count(value) for value in "12345"] for unit in zip(*observers, strict=True)]
    assert krippendorff_alpha(np.array(counts)) == pytest.approx(0.743, abs=5e-4)


def test_kappa_matches_the_worked_example_of_14_raters():
    # The example in Wikipedia's article "Fleiss' kappa".
    counts = [
        [0, 0, 0, 0, 14], [0, 2, 6, 4, 2], [0, 0, 3, 5, 6], [0, 3, 9, 2, 0], [2, 2, 8, 1, 1],
        [7, 7, 0, 0, 0], [3, 2, 6, 3, 0], [2, 5, 3, 2, 2], [6, 5, 2, 1, 0], [0, 2, 2, 3, 7],
    ]  # fmt: skip
    assert fleiss_kappa(np.array(counts)) == pytest.approx(0.210, abs=5e-4)


def test_holm_steps_down():
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


def test_proportions_are_means_over_clips_not_over_votes():
    votes = [Vote(listener, "x", "busy", "candidate", "p1") for listener in "abc"]
    (result,) = tally([*votes, Vote("a", "x", "quiet", "candidate", "p2")])
    assert result.proportions["candidate"] == {"p1": 0.5, "p2": 0.5, "equal": 0, "neither": 0}
    assert (result.verdict, result.majority) == ("inconclusive", None)


@pytest.mark.parametrize(
    ("kinds", "anchors", "verdict"),
    [
        ([AMBIGUOUS], (P1, P2), "non-categorical"),
        ([EQUAL], (P1, P2), "non-categorical"),
        ([P1, P2], (P1, P2), "mixture"),
        ([P2], (P1, P2), "categorical"),
        ([GUESS], (GUESS, GUESS), "anchors-failed"),
        ([COIN], (COIN, COIN), "anchors-failed"),
    ],
)
def test_thirty_listeners_reach_the_right_verdict(kinds, anchors, verdict):
    assert sum(result.verdict == verdict for result in studies(20, kinds, 30, anchors)) >= 17


def test_ambiguous_clips_are_no_mixture_just_because_the_anchors_are_weak():
    verdicts = [result.verdict for result in studies(40, [COIN], 60, WEAK_ANCHORS)]
    assert verdicts.count("mixture") <= 2


def test_intervals_hold_the_truth_about_95_times_in_100():
    intervals = [result.intervals["candidate"]["p1"] for result in studies(200, [AMBIGUOUS], 30)]
    assert 0.9 <= np.mean([low <= AMBIGUOUS[0] <= high for low, high in intervals]) <= 0.99


def test_too_few_listeners_are_told_how_many_more():
    (result,) = studies(1, [AMBIGUOUS], 2)
    assert result.verdict == "inconclusive"
    assert "more listeners" in result.reason


def test_more_candidates_raise_each_ones_p_value():
    votes = simulate([AMBIGUOUS], 12, np.random.default_rng(0))
    twins = votes + [vote._replace(candidate="twin") for vote in votes]
    assert tally(twins)[0].p_value == pytest.approx(2 * tally(votes)[0].p_value)


def test_the_order_of_the_votes_does_not_matter():
    votes = simulate([AMBIGUOUS], 12, np.random.default_rng(0))
    assert tally(votes) == tally(votes[::-1])


HEADER, ROW = "listener,candidate,clip,role,choice\n", "Zoë,s_z,1,p1,equal\n"


@pytest.mark.parametrize(
    "content",
    [
        (HEADER + ROW).encode(),
        (HEADER + ROW).replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        (HEADER + ROW).replace(",", "\t").encode("utf-16"),
        ("My votes,,,,\n\n" + HEADER.title() + ",,,,\n" + ROW).encode("utf-8-sig"),
        ('"Pilot" votes\n' + HEADER + '"Zoë","s_z",1,p1,equal\n').encode(),
        "Choice, Role, Clip, Candidate, Listener, Note\nEQUAL, P1, 1, s_z, Zoë, hm\n".encode(),
    ],
)
def test_votes_read_the_same_however_a_spreadsheet_saved_them(tmp_path, content):
    (tmp_path / "votes.csv").write_bytes(content)
    assert read_votes(tmp_path / "votes.csv").votes == [Vote("Zoë", "s_z", "1", "p1", "equal")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + ROW + "b,s_z,1,p1,maybe\n", "row 3: choice is 'maybe'"),
        (HEADER + "b,s_z,,p1,p1\n", "row 2: clip is empty"),
        (HEADER + ROW + "b,S_Z,1,p1,p1\n", "only in letter case"),
        ("listener,clip\na,1\n", "no header row"),
        (HEADER[:-1] + ',note\na,s_z,1,p1,p1,"hm\nb,s_z,1,p1,p1,\n', "quotation mark"),
    ],
)
def test_a_bad_table_of_votes_is_refused_with_its_row(tmp_path, text, cause):
    (tmp_path / "votes.csv").write_text(text, encoding="utf-8")
    with pytest.raises(PhonoscopeError, match=cause):
        read_votes(tmp_path / "votes.csv")


def test_every_sheet_of_votes_in_a_workbook_is_read(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes on the pilot"])
    for listener in "ab":
        sheet = workbook.create_sheet(listener)
        sheet.append(Vote._fields)
        sheet.append([listener, "s_z", 1, "p1", "equal"])
    workbook.save(tmp_path / "votes.xlsx")
    assert read_votes(tmp_path / "votes.xlsx").votes == [
        Vote(listener, "s_z", "1", "p1", "equal") for listener in "ab"
    ]


@pytest.mark.parametrize(
    ("typed", "saved"), [("=1+1", "'=1+1"), ("a; =1+1;@x", "a;' =1+1;'@x"), ("'=1", "''=1")]
)
def test_a_formula_is_saved_as_text_and_read_back_as_typed(tmp_path, typed, saved):
    assert as_text(typed) == saved
    (tmp_path / "votes.csv").write_text(HEADER + f"{saved},s_z,1,p1,equal\n")
    assert read_votes(tmp_path / "votes.csv").votes[0].listener == typed


def test_a_clip_name_under_two_roles_is_pointed_out(tmp_path):
    (tmp_path / "votes.csv").write_text(HEADER + ROW + "b,s_z,1,p2,p1\nb,s_z,2,p2,p1\n")
    assert read_votes(tmp_path / "votes.csv").clips_in_two_roles == ["1 of s_z"]
