"""What a phoneme set's features, and those of DTW, add to the default assessor.

A linear model learns from the assessor's output, with and without them. Each speaker is predicted
from the other speakers' labels, and nothing learnt here ships.
"""

import csv
import io
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.dtw_features import dtw_features
from benchmarks.graded import Graded, grade, learners_of
from benchmarks.workspace import Workspace, phonoscope
from phonoscope.comparison import evaluation

FOLDS = GroupKFold(5)


def set_features(space: Workspace, graded: Sequence[Graded]) -> list[np.ndarray]:
    """For each token: how its cluster, from a discovery on these learners, relates to its phone."""
    report = phonoscope("discover", space.learners()[0], "--json").json
    clusters = {str(cluster["id"]): cluster for cluster in report["clusters"]}
    exported = io.StringIO(phonoscope("export", "tokens", report["run"]).output)
    # An utterance that the import refused is in no cluster.
    features: dict[tuple[str, int, int], tuple[bool, ...]] = defaultdict(lambda: (False,) * 5)
    for row in csv.DictReader(exported, delimiter="\t"):
        cluster = clusters[row["cluster"]]
        is_peak = row["phone"] in [peak["phone"] for peak in cluster["peaks"]]
        is_own, is_between = row["phone"] in cluster["mapped"], cluster["candidate"]
        place = row["utterance"], int(row["word_index"]), int(row["phone_index"])
        features[place] = is_between, is_between and is_peak, is_peak, is_own, not cluster["mapped"]
    return [
        np.array(
            [
                features[g.utterance.name, t.word_index, t.phone_index]
                for t in g.assessment.alignment
            ],
            float,
        )
        for g in graded
    ]


def word_of(graded: Graded) -> np.ndarray:
    return np.array([token.word_index for token in graded.assessment.alignment])


def by_word(graded: Graded, phones: np.ndarray) -> np.ndarray:
    word = word_of(graded)
    own = [phones[word == at] for at in range(word[-1] + 1)]
    return np.array([[*each.mean(axis=0), *each.max(axis=0), *each.min(axis=0)] for each in own])


def combinations(parts: Mapping[str, Sequence[np.ndarray]]) -> dict[str, np.ndarray]:
    whole = {name: np.concatenate(rows) for name, rows in parts.items()}
    chosen = ("default", "default set", "default DTW", "default set DTW", "set", "DTW")
    return {names: np.column_stack([whole[name] for name in names.split()]) for names in chosen}


def main() -> None:
    space = Workspace(__doc__)
    learners = learners_of(space)
    described, graded = dtw_features(space, learners), grade(space, learners)
    warped = [described[each.utterance.name] for each in graded]
    of_set = set_features(space, graded)
    phones = combinations(
        {
            "default": [each.assessment.scores for each in graded],
            "set": of_set,
            "DTW": [words[word_of(each)] for each, words in zip(graded, warped, strict=True)],
        }
    )
    words = combinations(
        {
            "default": [logit(each.assessment.word_risks.clip(1e-5, 1 - 1e-5)) for each in graded],
            "set": list(map(by_word, graded, of_set, strict=True)),
            "DTW": warped,
        }
    )
    experts = np.concatenate([each.expert_scores for each in graded])
    judged = np.concatenate([each.unanimous for each in graded])
    truth = np.concatenate([each.mispronounced for each in graded])[judged]
    phone_speakers = [each.utterance.speaker for each in graded for _ in each.expert_scores]
    word_speakers = [each.utterance.speaker for each in graded for _ in range(each.unanimous.sum())]
    for name in phones:
        scores = cross_val_predict(
            make_pipeline(StandardScaler(), Ridge()),
            phones[name],
            experts,
            groups=phone_speakers,
            cv=FOLDS,
        )
        risks = cross_val_predict(
            make_pipeline(StandardScaler(), LogisticRegression(alpha=0.005, max_iter=1000)),
            words[name][judged],
            truth,
            groups=word_speakers,
            cv=FOLDS,
            method="decision_function",
        )
        curve = evaluation.curve(truth, risks)
        print(
            f"{name}: phone correlation {np.corrcoef(scores, experts)[0, 1]:.3f}; words: average"
            f" precision {curve.average_precision:.3f}, best F {curve.f.max():.3f}"
        )


if __name__ == "__main__":
    main()
