"""A paragraph of method for a paper, with the study's own numbers."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.listening.batches import IS_EXCLUDED
from app.listening.tables import Listener, Trial, Vote
from app.studies.results import Results
from app.studies.service import pool_sizes
from app.studies.tables import Study
from app.web.formats import count
from phonoscope import __version__
from phonoscope.listening import clips, verdicts
from phonoscope.listening.votes import ROLES


def method_paragraph(db: Session, study: Study, results: Results) -> str:
    sentences = [
        "The clips are synthetic speech." if study.synthetic else "",
        *_design(study, results),
        *_listeners(db, study, results),
        "Proportions are means over clips; each vote counts towards its clip, whether or not"
        " its batch was finished.",
        "The 95% intervals treat both listeners and clips as samples (two-way clustered"
        " variance, Wilson intervals).",
        "A candidate was called non-categorical if both anchors were named more than half the"
        " time, it was named P1 and P2 less often than they were, and two listeners named the"
        " same phone less often for its single clips than for theirs (one-sided tests at"
        f" {verdicts.ALPHA}, with Holm's correction for the number of candidates), the estimated"
        f" differences being over {verdicts.MARGIN * 100:.0f} points for naming and"
        f" {verdicts.AGREEMENT_MARGIN * 100:.0f} for agreement.",
        *(f"{name}: {note}" for name, notes in results.notes.items() for note in notes),
    ]
    return " ".join(filter(None, sentences))


def _design(study: Study, results: Results) -> list[str]:
    design, candidates = study.design, len(study.candidates)
    pools = [pool_sizes(candidate)[role] for candidate in study.candidates for role in ROLES]
    heard = {
        "margin": f"one phone with {design.margin_ms} ms on either side",
        "phone": "one phone alone",
        "word": "one word, with the position of the target phone shown",
    }[design.context]
    dropped = sum(
        clip.dropped and not clip.practice
        for candidate in study.candidates
        for clip in candidate.clips
    )
    return [
        f"Following Mao et al. (2018), {count(results.listeners, 'listener')} judged"
        f" {count(candidates, 'candidate sound')}"
        f" in a browser (Phonoscope {__version__}), each being given"
        f" {count(design.batches_for(candidates), 'batch', 'batches')}.",
        f"A batch held {_span([min(size, design.clips_per_role) for size in pools])} clips from"
        " each of the candidate and its"
        f" two anchors, P1 and P2, in random order, rotated through pools of {_span(pools)} clips.",
        "The clips were supplied by the researcher, and played at their own level."
        if study.has_own_clips
        else "Pools were drawn at random from the clusters, spread over speakers and words"
        f" (seed {design.seed}); a clip was {heard},"
        f" with its utterance set to {clips.TARGET_LUFS:.0f} LUFS, or as near as it went without"
        " clipping.",
        f"Before the first vote, the researcher dropped {count(dropped, 'clip')}."
        if dropped
        else "",
        "Listeners, blind to each clip's role, chose between more similar to P1, more similar"
        " to P2, equally similar to both and"
        f" similar to neither, with up to {count(design.replays, 'replay')}; the sides of P1 and"
        " P2 were counterbalanced.",
        f"Each batch also held {count(design.repeats, 'repeated trial')}, used only to measure"
        " consistency."
        if design.repeats
        else "",
    ]


def _listeners(db: Session, study: Study, results: Results) -> list[str]:
    voted = select(Trial.listener_id).join(Vote).where(Vote.choice.is_not(None), ~Trial.repeat)
    checks = db.scalars(
        select(Listener.headphones).where(
            Listener.study_id == study.id, ~IS_EXCLUDED, Listener.id.in_(voted)
        )
    ).all()
    reasons = "; ".join(dict.fromkeys(each.reason for each in results.exclusions))
    unusable = results.set_aside.get("unusable", 0)
    return [
        f"Of these listeners, {checks.count('passed')} passed a Huggins-pitch headphone check."
        if study.design.headphone_check
        else "",
        f"The analysis holds {count(results.votes, 'vote')};"
        f" {count(results.unfinished, 'listener')} had not finished.",
        f"We excluded {count(len(results.exclusions), 'further listener')} ({reasons})."
        if reasons
        else "No listener was excluded.",
        f"Another {results.withdrawals} withdrew, and their data was erased."
        if results.withdrawals
        else "",
        f"We left out {count(unusable, 'trial')} in which the clip was flagged as unusable."
        if unusable
        else "",
    ]


def _span(values: list[int]) -> str:
    return str(values[0]) if min(values) == max(values) else f"{min(values)} to {max(values)}"
