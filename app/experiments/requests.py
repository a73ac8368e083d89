"""What the experiments are asked."""

import re
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from app.names import Name
from phonoscope.comparison.design import Design


class ExperimentRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    training: Name
    test: Name
    natives: list[Name] = Field(min_length=1)
    labels: Path
    design: Design = Design()
    upload: str | None = None


def design_of(typed: Mapping[str, object]) -> Design:
    """From a form or a command line, where the shares are one text such as `0, 10, 30`."""
    if isinstance(shares := typed.get("shares"), str):
        typed = {**typed, "shares": re.findall(r"[^\s,;%]+", shares)}
    return Design.model_validate(typed)
