"""Time every public function, page, REST call and command, and list the slowest.

The input is the learners repeated ten times (synthetic), with 100,000 simulated votes. Whatever
runs a model gets eight speakers. With --small, both are three speakers, with three listeners.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.tiling import repeat_corpus
from benchmarks.wide import commands, functions, routes
from benchmarks.wide.stopwatch import Stopwatch
from benchmarks.workspace import SPLIT, Workspace


def main() -> None:
    space = Workspace(__doc__, ("routes", "commands"))
    speakers = SPLIT["learner_tuning"]
    recordings = space.subset(space.ocean / "train", speakers[: 3 if space.small else 8])
    others = space.subset(space.ocean / "train", speakers[-1:])
    with tempfile.TemporaryDirectory(prefix="phonoscope-") as folder:
        scratch, corpus = Path(folder), functions.HEARD
        if not space.small:
            learners, corpus = space.learners()[0], "wide-synthetic"
            shutil.copytree(space.home, scratch / "home")
        os.environ["PHONOSCOPE_HOME"] = str(scratch / "home")
        if not space.small:
            repeat_corpus(learners, corpus, 10)
        watch = Stopwatch()
        made = functions.time_all(watch, corpus, recordings, others, scratch)
        made["study_id"] = routes.voted_study(made, 3 if space.small else 334)
        if "routes" in space.steps:
            routes.time_all(watch, made)
        if "commands" in space.steps:
            commands.time_all(watch, made, scratch)
    print(watch.summary())
    if watch.failed:
        sys.exit(f"These failed: {watch.failed}")


if __name__ == "__main__":
    main()
