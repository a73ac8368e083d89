import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

import phonoscope
from phonoscope.discovery import grouping
from phonoscope.discovery.kmeans import assign, best_of_starts
from phonoscope.discovery.merging import merge_down
from phonoscope.discovery.nbest import keep_best
from phonoscope.discovery.sampling import sample_for, whole
from phonoscope.errors import PhonoscopeError


def posteriorgrams(rows, seed=0, phones=40):
    return np.random.default_rng(seed).dirichlet(np.full(phones, 0.02), rows).astype(np.float32)


def filtered(rows, n):
    return np.where(np.argsort(np.argsort(-rows, axis=1, kind="stable")) < n, rows, 0)


@given(st.integers(0, 999), st.integers(1, 50))
def test_filtering_keeps_the_n_largest_values_unscaled(seed, n):
    rows = posteriorgrams(20, seed)
    assert np.array_equal(keep_best(rows, n).dense(), filtered(rows, n))


def test_kmeans_reaches_scikit_learns_inertia():
    rows = posteriorgrams(5000)
    ours = phonoscope.cluster(rows, k=100, n_best=3, restarts=10, seed=0)
    inertia = ((filtered(rows, 3) - ours.centroids[ours.labels]) ** 2).sum()
    assert ours.inertia == pytest.approx(inertia, rel=1e-4)
    assert inertia <= 1.01 * KMeans(100, n_init=10, random_state=0).fit(filtered(rows, 3)).inertia_


def test_the_seed_alone_decides_the_result():
    first, again, other = (phonoscope.cluster(posteriorgrams(900), 60, seed=s) for s in (1, 1, 2))
    assert np.array_equal(first.labels, again.labels)
    assert not np.array_equal(first.labels, other.labels)


def test_pooling_the_starts_fits_better_than_the_best_of_them():
    rows = keep_best(posteriorgrams(5000), 3)
    plain, pooled = (best_of_starts(rows, 100, 10, 0, consensus)[0] for consensus in (False, True))
    assert pooled.inertia < plain.inertia
    assert len(pooled.centroids) == 100


def test_wards_rule_merges_light_clusters_before_heavy_ones():
    centroids = np.array([[0], [1], [10], [12]], np.float32)
    assert merge_down(centroids, np.array([50, 50, 1, 3]), 3).ravel().tolist() == [0, 1, 11.5]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [(np.ones(5), "shape"), (np.full((200, 4), np.nan), "probabilities"), (np.eye(4), "lower k")],
)
def test_what_cannot_be_clustered_is_refused(rows, cause):
    with pytest.raises(PhonoscopeError, match=cause):
        phonoscope.cluster(rows)


@given(st.integers(0, 999))
def test_dbi_equals_the_papers_equations(seed):
    rows = filtered(posteriorgrams(60, seed, phones=6), 3)
    result = phonoscope.cluster(rows, k=5, restarts=1)
    z = result.centroids
    s = [np.abs(rows[result.labels == i] - z[i]).sum(axis=1).mean() for i in range(5)]
    worst = [
        max((s[i] + s[j]) / np.abs(z[i] - z[j]).sum() for j in range(5) if j != i) for i in range(5)
    ]
    ours = grouping.davies_bouldin(keep_best(rows, 3), z, result.labels)
    assert ours == pytest.approx(np.mean(worst), rel=1e-4)


def test_natives_go_to_the_centroid_nearest_by_manhattan_distance():
    # By Euclidean distance the second is nearer: 0.35 against 0.5.
    centroids = np.array([[0.5, 0, 0], [0.8, 0.2, 0.2]], np.float32)
    assert grouping.nearest_centroids(keep_best(np.eye(3)[:1], 3), centroids).tolist() == [0]


def test_the_90_percent_rule_gives_the_three_groups():
    shares = np.array([[0.95, 0, 0.05], [0, 1, 0], [0, 0.91, 0.09], [0.1, 0, 0.9]])
    mapped = grouping.mapped_phones(shares, 0.9)
    assert mapped == [[0], [1, 2], []]
    assert [grouping.group_of(len(phones)) for phones in mapped] == [1, 2, 3]


def test_merging_agrees_with_scipys_ward_linkage_on_repeated_points():
    random = np.random.default_rng(0)
    centroids, sizes = random.random((60, 5), np.float32), random.integers(1, 4, 60)
    points = centroids.repeat(sizes, axis=0)
    groups = fcluster(linkage(points, "ward"), 7, "maxclust")
    expected = sorted(points[groups == group].mean(axis=0).tolist() for group in range(1, 8))
    for merged in (
        merge_down(centroids, sizes, 7),
        merge_down(points, np.ones(len(points), int), 7),
    ):
        assert np.allclose(sorted(merged.tolist()), expected, atol=1e-5)


def test_rows_far_apart_as_mfccs_are_cluster_as_well_as_in_scikit_learn():
    rows = np.random.default_rng(0).normal(0, 12, (2000, 13)).astype(np.float32)
    ours, _ = best_of_starts(keep_best(rows, 13), 20, 3, 0)
    assert ours.inertia < 1.01 * KMeans(20, n_init=3, random_state=0).fit(rows).inertia_


@given(st.integers(1, 6), st.integers(1, 200))
def test_the_nearest_centroid_is_scipys_by_either_distance(n, k):
    rows, centroids = keep_best(posteriorgrams(50, k), n), posteriorgrams(k, 1000)
    for nearest, metric in ((assign, "sqeuclidean"), (grouping.nearest_centroids, "cityblock")):
        distances = cdist(rows.dense(), centroids, metric)
        chosen = distances[np.arange(50), nearest(rows, centroids)]
        assert chosen == pytest.approx(distances.min(axis=1), abs=1e-4)


def test_sampling_many_rows_keeps_a_cluster_of_twenty_and_the_weight_of_the_rest():
    random = np.random.default_rng(0)
    rows = np.eye(6, dtype=np.float32)[random.integers(4, size=300_000)]
    rows[:20] = 0, 0, 0, 0, 0.5, 0.5
    rows *= random.uniform(0.99, 1, (len(rows), 1))
    sample = sample_for(keep_best(rows, 3), 5, seed=0)
    assert len(sample.rows) < 50_000
    assert sample.places[:20].tolist() == [*range(20)]
    assert sample.weights.sum() == pytest.approx(len(rows), rel=0.03)
    labels = phonoscope.cluster(rows, k=5, restarts=2).labels
    assert np.flatnonzero(labels == labels[0]).tolist() == [*range(20)]


def test_rows_that_are_alike_condense_into_their_weighted_mean():
    rows = np.array([[0.995, 0.005, 0], [0.985, 0, 0.01], [0.005, 0.995, 0]], np.float32)
    others = np.linspace([0.1, 0, 0.9], [0.9, 0, 0.1], 10, dtype=np.float32)
    sample = whole(keep_best(np.concatenate([rows, others]), 2))
    condensed = sample.reweighted(np.array([3] + [1] * 12)).condensed(k=1)
    assert sorted(condensed.weights) == [1] * 11 + [4]
    heaviest = condensed.rows.dense()[condensed.weights.argmax()]
    assert heaviest[0] == pytest.approx((3 * 0.995 + 0.985) / 4)


def test_clusters_closer_than_the_grid_are_still_told_apart():
    rows = np.repeat([[0.5, 0.5], [0.503, 0.497]], 50, axis=0)
    rows += np.random.default_rng(0).normal(0, 1e-4, rows.shape)
    assert len(whole(keep_best(rows, 2)).condensed(k=2).rows) == len(rows)
    labels = phonoscope.cluster(rows, k=2).labels
    assert (labels == labels[0]).tolist() == [True] * 50 + [False] * 50
