"""Groups of learners by their metadata, named such as "gender: f"."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.corpora.tables import Speaker
from app.errors import NotFound
from app.runs.tables import Run
from phonoscope.discovery.membership import speaker_groups
from phonoscope.exploring.token_table import Mask


@dataclass(frozen=True)
class LearnerGroups:
    attributes: dict[str, dict[str, str]]  # by speaker
    groups: dict[str, list[int]]  # each with its speakers' codes

    def members(self, name: str) -> Mask:
        """Which speakers, by code, are in a group."""
        known = {"".join(key.lower().split()): codes for key, codes in self.groups.items()}
        if (codes := known.get("".join(name.lower().split()))) is None:
            others = "; ".join(self.groups) or "none, since the corpus has no speaker metadata"
            raise NotFound(f"there is no group {name!r} (there are: {others})")
        return np.isin(np.arange(len(self.attributes)), codes)


def learner_groups(db: Session, run: Run) -> LearnerGroups:
    return run.remembered("learner groups", lambda: _read(db, run))


def _read(db: Session, run: Run) -> LearnerGroups:
    query = select(Speaker.name, Speaker.attributes).filter_by(corpus_id=run.corpus_id)
    # The corpus may have gained speakers since the run.
    known, names = dict(db.execute(query).all()), run.tokens.speakers.tolist()
    attributes = {name: known[name] for name in names}
    by_attribute = speaker_groups(names, attributes)
    return LearnerGroups(
        attributes,
        {
            f"{attribute}: {value}": codes
            for attribute, by_value in by_attribute.items()
            for value, codes in by_value.items()
        },
    )
