"""How long work reports on itself."""

from collections.abc import Callable

# Called with (stage, done, total). It may raise to stop the work.
Progress = Callable[[str, int, int], None]


def unreported(stage: str, done: int, total: int) -> None:
    """The `Progress` of a caller who does not want to know."""
