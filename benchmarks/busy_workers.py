"""How long 200 simulated listeners wait for a vote, with two workers idle and importing."""

import numpy as np

from benchmarks.crowd import LISTENERS, Crowd, open_study, stored_votes
from benchmarks.lab import new_lab, parser_for, recordings, require
from benchmarks.two_workers import start_workers

_PAUSE_SECONDS = 3


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--utterances", type=int, default=512)
    arguments = parser.parse_args()
    files = recordings(arguments.data, arguments.utterances)
    for database in arguments.database:
        with new_lab(database) as lab:
            lab.serve()
            start_workers(lab, 2, files)
            crowd = Crowd(lab.address, open_study(lab), _PAUSE_SECONDS)
            with crowd.voting():
                crowd.wait_for(LISTENERS)  # By now all have joined.
                joined = len(crowd.waits)
                crowd.wait_for(3 * LISTENERS)
                idle = crowd.waits[joined:]
                job = lab.ended(lab.upload("learners", files).json())
                busy = crowd.waits[joined + len(idle) :]
            require(job["state"] == "done", f"the import failed: {job['error']}")
            crowd.require_all_once(stored_votes(lab))
        for state, waits in {"idle": idle, "busy": busy}.items():
            median, high = 1000 * np.percentile(waits, [50, 95])
            print(f"{database}, workers {state}: {median:.0f} ms; 95th percentile {high:.0f} ms")


if __name__ == "__main__":
    main()
