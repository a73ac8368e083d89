"""An experiment's result as it is shown and exported."""

from pydantic import BaseModel

from app.experiments.tables import Experiment
from app.spreadsheets import to_csv
from phonoscope.comparison.design import PAPER_F, Design
from phonoscope.comparison.results import Results, Row
from phonoscope.corpus.listing import Problem


class SetUse(BaseModel):
    """A row of the paper's Table 1. Words count only where they have a label."""

    corpora: list[str]
    speakers: int
    utterances: int
    hours: float
    words: int = 0
    mispronounced: int = 0
    synthetic_teachers: int = 0  # utterances with labels whose teacher is synthetic


class ExperimentReport(Results):
    id: int | None = None
    natives: SetUse
    training: SetUse
    test: SetUse
    synthetic: bool  # any of the corpora is
    design: Design
    departures: list[str]  # from the paper
    labelled_elsewhere: int  # utterances in the labels that neither corpus has
    problems: list[Problem]  # utterances whose labels were not used

    @property
    def any_synthetic(self) -> bool:
        return self.synthetic or bool(
            self.training.synthetic_teachers + self.test.synthetic_teachers
        )

    @property
    def table2(self) -> list[Row]:
        return self.rows[: len(PAPER_F)]

    def sweep(self, pretraining: str) -> list[Row]:
        """One line of Figure 2."""
        wanted = "dbn", pretraining, "native"
        rows = (r for r in self.rows if (r.kind, r.pretraining, r.backpropagation) == wanted)
        return sorted(rows, key=lambda row: row.share)


def report_of(experiment: Experiment) -> ExperimentReport:
    return ExperimentReport.model_validate(experiment.report | {"id": experiment.id})


def table2_csv(report: ExperimentReport) -> str:
    """Table 2, and then the rows of Figure 2. Each row carries the departures, to stay with it."""
    header = (
        "system", "paper_f", "f", "f_low", "f_high", "precision", "recall", "best_f",
        "average_precision", "pretraining_epochs", "epochs", "labelled_minutes", "departures",
    )  # fmt: skip
    rows = []
    for r in report.rows:
        numbers = (
            r.paper_f, r.f, *r.f_interval, r.precision, r.recall, r.best_f, r.average_precision,
            r.pretraining_epochs, r.epochs, r.labelled_minutes,
        )  # fmt: skip
        rounded = (None if number is None else round(number, 4) for number in numbers)
        rows.append((r.system, *rounded, " ".join(report.departures)))
    return to_csv(header, rows)
