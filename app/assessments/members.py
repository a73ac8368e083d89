"""Hearing a phoneme set's in-between sounds in any utterance (Mao et al., Figure 1)."""

import numpy as np
from sqlalchemy.orm import Session

from app.assessments.choices import symbols_of
from app.errors import Conflict
from app.models import catalogue
from app.models.loading import default_model, ear_of, shipped_reading
from app.phoneme_sets.tables import Eps
from phonoscope.acoustics.aligner import Aligned, retimed
from phonoscope.acoustics.probe import Told
from phonoscope.alignment import Alignment
from phonoscope.discovery.units import Spoken, gather


def model_of(db: Session, eps: Eps) -> catalogue.ModelInfo:
    model = catalogue.named(db, eps.run.model)
    if model.fingerprint != eps.run.posteriorgram_set.fingerprint:
        raise Conflict(
            f"{eps.name} was made with an earlier {model.name} model; make a new run and set"
        )
    if model.kind == "external":
        raise Conflict(
            f"{eps.name} was made from posteriorgrams that were computed elsewhere, so it cannot"
            " hear new recordings"
        )
    return model


class Members:
    def __init__(self, db: Session, eps: Eps) -> None:
        self._model = model_of(db, eps)
        self._findings, self._parameters = eps.run.findings, eps.run.parameters
        between = symbols_of(eps)
        self._labels = [label if label in between else None for label in eps.cluster_labels]
        self._ear = ear_of(self._model)

    def heard_in(self, aligned: Aligned) -> list[str | None]:
        """For each token the member whose cluster it falls in, if any."""
        from phonoscope.eps.placing import place_tokens  # It brings numba.

        told, tokens = self._as_imported(aligned)
        # Rounded as in the store, so that a token falls where the set's own run would put it.
        spoken = Spoken(aligned.utterance.speaker, tokens, told(tokens).astype(np.float16))
        units = gather(
            [spoken],
            self._model.phone_set,
            self._model.frame_step,
            self._parameters["unit"],
            self._parameters["n_best"],
        )
        return [self._labels[cluster] for cluster in place_tokens(units, self._findings)]

    def _as_imported(self, aligned: Aligned) -> tuple[Told, Alignment]:
        """Between the assessor's edges, about four in ten of a member's tokens fall elsewhere."""
        if aligned.utterance.labels:
            return self._ear(aligned.samples), aligned.alignment
        hearing = default_model().hear(aligned.samples)
        is_shipped = self._model.kind == "shipped"
        told = shipped_reading(self._model, hearing) if is_shipped else self._ear(aligned.samples)
        return told, retimed(aligned, hearing)
