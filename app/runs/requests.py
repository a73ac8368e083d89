"""What a run is asked, and what it answers."""

from pydantic import BaseModel, Field

from app.database import Json
from app.names import Name
from phonoscope.discovery.findings import Finding, Substitution
from phonoscope.discovery.parameters import Parameters


class RunRequest(Parameters):
    corpus: Name
    native: Name | None = Field(
        None, description="A corpus in place of the shipped native reference"
    )
    model: Name = "default"

    @property
    def parameters(self) -> Parameters:
        return Parameters(**self.model_dump(include=set(Parameters.model_fields)))


class RunReport(BaseModel):
    run: int
    corpus: str
    native: str | None
    model: str
    synthetic: bool
    parameters: Json
    provenance: Json
    phones: list[str]  # the order of each centroid
    dbi: float
    clusters: list[Finding]
    substitutions: list[Substitution]
