"""The shape of long work: compute first, then publish in one transaction."""

from collections.abc import Callable

from sqlalchemy.orm import Session

# Writes the result's rows and returns the id of the one that stands for it.
Publish = Callable[[Session], int]
