"""Time each step beside its peers, check that the results agree, and print the table."""

import sys
from importlib import import_module

from benchmarks.peers.row import HEADER
from benchmarks.workspace import Workspace

# Each is a module here, with `rows(space: Workspace) -> Iterator[Row]`.
STEPS = (
    "recordings",
    "posteriorgrams",
    "alignment",
    "kmeans",
    "grouping",
    "warping",
    "apm",
    "table3",
    "votes",
)


def main() -> None:
    space = Workspace(__doc__, STEPS)
    print(HEADER)
    agreed = True
    for step in space.steps:
        for row in import_module(f"benchmarks.peers.{step}").rows(space):
            print(row, flush=True)
            agreed &= row.agrees
    if not agreed:
        sys.exit("Some results differ from their peers'.")


if __name__ == "__main__":
    main()
