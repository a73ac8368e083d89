from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import ConvexHull, Delaunay

from phonoscope.alignment import Token, with_edges
from phonoscope.discovery.nbest import keep_best
from phonoscope.eps.variants import variant_lexicon
from phonoscope.exploring import pictures, token_map
from phonoscope.exploring.matching import match_clusters

TOKENS = [
    Token(0, "at", 0, "ae", 0.1, 0.2),
    Token(0, "at", 1, "t", 0.2, 0.3),
    Token(1, "a", 0, "ah", 0.4, 0.5),
]


@given(st.integers(0, 999))
def test_a_lasso_holds_the_points_inside_it(seed):
    random = np.random.default_rng(seed)
    corners = random.uniform(0, token_map.SIZE, (8, 2))
    points = random.integers(token_map.SIZE, size=(500, 2)).astype(np.uint16)
    inside = token_map.inside(points, corners[ConvexHull(corners).vertices])
    assert np.array_equal(inside, Delaunay(corners).find_simplex(points) >= 0)


def test_phones_that_share_tokens_are_neighbours_with_those_tokens_between_them():
    rows = np.zeros((200, 40))
    rows[:, [3, 30]] = 0.5
    peaks = keep_best(rows, 3)
    places = token_map.lay_out(peaks)
    gaps = np.linalg.norm(places.astype(float) - places[3], axis=1)
    assert len(np.unique(places, axis=0)) == 40
    assert gaps[30] < 1.05 * np.sort(gaps)[1]
    points = token_map.project(peaks, places, np.random.default_rng(0))
    assert points.mean(axis=0) == pytest.approx(places[[3, 30]].mean(axis=0), abs=4)


def test_clusters_are_matched_by_centroid_whatever_the_order_of_the_phones():
    a, b, c, d = (
        SimpleNamespace(centroid=row) for row in ([0.6, 0.4], [0, 1], [0, 0, 1], [0.5, 0.5, 0])
    )
    assert match_clusters([a, b], ["s", "z"], [c, d], ["z", "s", "f"]) == [
        (a, d, pytest.approx(0.2)), (b, None, None), (None, c, None),
    ]  # fmt: skip


def test_a_tone_is_a_dark_line_at_its_frequency():
    darkness = pictures.spectrogram(np.sin(2 * np.pi * 2000 * np.arange(3200) / 16_000), 20)
    assert set(darkness[:, 2:-2].argmax(axis=0)) == {96}


def test_a_moved_edge_takes_a_touching_neighbour_along_and_no_phone_can_vanish():
    moved = with_edges(TOKENS, 1, 0.22, 0.35)
    assert [token[4:] for token in moved] == [(0.1, 0.22), (0.22, 0.35), (0.4, 0.5)]
    assert with_edges(TOKENS, 1, None, 0.45)[2].start == 0.45
    assert with_edges(TOKENS, 1, 0.1, None) is None
    assert with_edges(TOKENS, 1, None, 0.2) is None


def test_a_lexicon_is_smoothed_keeps_the_canonical_variant_and_drops_a_single_slip():
    said = [["ae_eh", "t", "ey"]] * 3 + [["ae", "t", "ey"], ["ah", "p", "ey"]]
    assert variant_lexicon((TOKENS, labels) for labels in said).splitlines() == [
        "a\t1.000\tey", "a\t0.167\tah", "at\t1.000\tae_eh t", "at\t0.500\tae t",
    ]  # fmt: skip
