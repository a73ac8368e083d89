"""What a removal will do, worked out before anything is touched."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel
from sqlalchemy import ColumnElement, SQLColumnExpression, bindparam, delete, func, or_, select
from sqlalchemy import Table as SqlTable
from sqlalchemy.orm import Session

from app.tables import Table
from app.web.formats import count

Edit = Callable[[Session], None]
# Does the slow part, such as writing files, so that nobody's vote waits for it.
Preparation = Callable[[Session], Edit]

# The rows that a user knows by name, the dearest first.
_NOUNS = {
    "votes": ("vote",),
    "annotations": ("annotation",),
    "decisions": ("review decision",),
    "phoneme_sets": ("version of a phoneme set", "versions of phoneme sets"),
    "listeners": ("listener",),
    "studies": ("study", "studies"),
    "candidates": ("candidate of a study", "candidates of studies"),
    "clips": ("clip",),
    "corpora": ("corpus", "corpora"),
    "speakers": ("speaker",),
    "utterances": ("utterance",),
    "tokens": ("token",),
    "runs": ("run",),
    "queues": ("queue",),
    "labellings": ("labelling by a phoneme set", "labellings by phoneme sets"),
    "sweeps": ("sweep",),
    "models": ("model",),
    "experiments": ("experiment",),
    "detectors": ("detector",),
    "assessments": ("assessed recording",),
    "corpus_assessments": ("assessment of a corpus", "assessments of corpora"),
    "previews": ("upload that waits to be imported", "uploads that wait to be imported"),
    "jobs": ("job with its upload", "jobs with their uploads"),
}


class Consequences(BaseModel):
    title: str
    goes: list[str]
    changes: list[str] = []  # results that will read otherwise
    stays: list[str] = []  # what one might expect to go

    def __str__(self) -> str:
        parts = {"Goes": [", ".join(self.goes)], "Changes": self.changes, "Stays": self.stays}
        return "\n".join(
            [self.title, *(f"{kind}: {line}" for kind, lines in parts.items() for line in lines)]
        )


@dataclass
class Plan:
    title: str
    roots: dict[type[Table], ColumnElement[bool]]  # these rows go, and all that hang on them
    changes: list[str] = field(default_factory=list)
    stays: list[str] = field(default_factory=list)
    preparations: list[Preparation] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)  # made just before the rows go
    afterwards: list[Edit] = field(default_factory=list)  # in the same transaction
    uploads: list[str] = field(default_factory=list)
    clears_caches: bool = False

    def consequences(self, db: Session) -> Consequences:
        counts = {
            table.name: db.scalar(select(func.count()).select_from(table).where(is_doomed)) or 0
            for table, is_doomed in self._doomed().items()
            if table.name in _NOUNS
        }
        goes = [count(counts[name], *noun) for name, noun in _NOUNS.items() if counts.get(name)]
        return Consequences(title=self.title, goes=goes, changes=self.changes, stays=self.stays)

    def delete_rows(self, db: Session) -> None:
        for table, is_doomed in reversed(self._doomed().items()):
            db.execute(delete(table).where(is_doomed))

    def _doomed(self) -> dict[SqlTable, ColumnElement[bool]]:
        """Parents first. It follows the foreign keys, so a new table is covered unasked."""
        roots = {row.__tablename__: condition for row, condition in self.roots.items()}
        doomed: dict[SqlTable, ColumnElement[bool]] = {}
        for table in Table.metadata.sorted_tables:
            causes = [roots[table.name]] if table.name in roots else []
            causes += [
                key.parent.in_(select(key.column).where(doomed[key.column.table]).correlate(None))
                for key in table.foreign_keys
                if key.column.table in doomed
                and key.ondelete != "SET NULL"
                and not key.parent.info.get("outlives")
            ]
            if causes:
                doomed[table] = or_(*causes)
        return doomed


def among(column: SQLColumnExpression[Any], ids: Iterable[int]) -> ColumnElement[bool]:
    """Written into the statement, since databases limit the number of parameters."""
    return column.in_(bindparam(None, sorted(ids), expanding=True, literal_execute=True))
