"""Table 1 as it is shown and exported."""

from pydantic import BaseModel

from app.models.tables import Sweep
from app.spreadsheets import to_csv


class SweepColumn(BaseModel):
    model: str  # empty for MFCC
    description: str
    features: str  # MFCC, state-based or phone-based
    frames: int
    dbi: list[float]  # one for each k
    wrong_phone: float | None  # the model's worst pair; None if it was not tested
    wrong_phone_pair: str | None
    deaf: bool

    @property
    def title(self) -> str:
        return f"{self.model}, {self.features}" if self.model else self.features


class Table1(BaseModel):
    id: int
    corpus: str
    synthetic: bool
    ks: list[int]
    restarts: int
    columns: list[SweepColumn]
    best: str | None  # the lowest DBI of a model that passed the wrong-phone test


def table1(sweep: Sweep) -> Table1:
    columns = [SweepColumn(**column) for column in sweep.columns]
    hearing = [column for column in columns if column.wrong_phone is not None and not column.deaf]
    best = min(hearing, key=lambda column: min(column.dbi), default=None)
    return Table1(
        id=sweep.id,
        corpus=sweep.corpus.name,
        synthetic=sweep.corpus.synthetic,
        ks=sweep.request["ks"],
        restarts=sweep.request["restarts"],
        columns=columns,
        best=best.title if best else None,
    )


def table1_csv(table: Table1) -> str:
    header = (
        "model",
        "description",
        "features",
        "frames",
        "k",
        "dbi",
        "wrong_phone",
        "deaf",
        "synthetic",
    )
    rows = (
        (
            c.model,
            c.description,
            c.features,
            c.frames,
            k,
            round(dbi, 4),
            c.wrong_phone,
            c.deaf,
            table.synthetic,
        )
        for c in table.columns
        for k, dbi in zip(table.ks, c.dbi, strict=True)
    )
    return to_csv(header, rows)
