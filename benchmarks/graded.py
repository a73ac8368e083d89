"""Learners who trained nothing, as the default assessor and as the five experts judge them."""

from dataclasses import dataclass, replace

import numpy as np

from app.assessments.assessor import scored
from app.corpora.sources import make_aligner
from app.models.loading import assessor_model
from benchmarks.workspace import SPLIT, Workspace
from phonoscope.acoustics.aligner import align_each
from phonoscope.assessment.scoring import Assessment
from phonoscope.corpus.listing import Listing, Utterance
from phonoscope.corpus.scan import scan
from phonoscope.phones import ARPABET
from phonoscope.progress import unreported
from phonoscope.training.marks import read_marks


@dataclass(frozen=True)
class Graded:
    utterance: Utterance
    assessment: Assessment
    expert_scores: np.ndarray  # (tokens,)
    unanimous: np.ndarray  # (words,): all five experts gave 6 or less, or all 7 or more
    mispronounced: np.ndarray  # (words,)


def learners_of(space: Workspace) -> Listing:
    listing = scan(space.ocean / ("train" if space.tuning else "test"))
    if space.tuning:
        listing.utterances = [u for u in listing.utterances if u.speaker in SPLIT["learner_tuning"]]
    return listing


def grade(space: Workspace, listing: Listing) -> list[Graded]:
    marks, graded = read_marks(space.ocean), []
    aligner = make_aligner(None, space.ocean / "resource" / "text-phone", assessor_model)
    prompts = [replace(prompt, is_kept=True) for prompt in aligner.prompts(listing)]
    for each in align_each(prompts, assessor_model, ARPABET, unreported):
        assert not isinstance(each, str), each
        if each.doubt:  # Users get no scores for it, but published figures count every utterance.
            listing.reject(each.utterance, each.doubt)
        if not each.alignment:
            print(f"Left out, since {each.doubt}: {each.utterance.name}")
            continue
        own = marks[each.utterance.name]
        wrong = np.array(own.wrong_words)
        scores = np.array([own.phones[t.word_index, t.phone_index] for t in each.alignment])
        assessment = scored(each)
        graded.append(Graded(each.utterance, assessment, scores, wrong % 1 == 0, wrong == 1))
    return graded
