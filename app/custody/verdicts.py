"""How a study's result reads without some of its votes."""

from collections.abc import Callable

from sqlalchemy.orm import Session

from app.studies.results import counting_votes
from app.studies.tables import Study
from app.web.formats import count
from phonoscope.listening.tally import tally
from phonoscope.listening.votes import Vote


def change_in(db: Session, study: Study, goes: Callable[[Vote], bool]) -> str:
    before = [vote for vote, _ in counting_votes(db, study.id)]
    after = [vote for vote in before if not goes(vote)]
    about = f"Study {study.id} ({study.name})"
    if len(after) == len(before):
        return f"{about} loses no vote that counts."
    names = [candidate.name for candidate in study.candidates]
    turned = [
        f"{then.name} turns from {then.verdict} to {now.verdict}"
        for then, now in zip(tally(before, names), tally(after, names), strict=True)
        if then.verdict != now.verdict
    ]
    return (
        f"{about} counts {count(len(after), 'vote')} in place of {len(before):,}, so its Table 3"
        f" changes; {', '.join(turned) or 'no verdict does'}."
    )
