"""Loaded by schemathesis: most requests get real ids and names, and every status is noted."""

import json
import os
import random
from pathlib import Path
from typing import Any

import schemathesis

_VALUES = json.loads(os.environ["FUZZING_VALUES"])
_REAL_SHARE = 0.8
_chance = random.Random(0)


@schemathesis.hook
def before_call(context: Any, case: Any, kwargs: Any) -> None:
    if _chance.random() > _REAL_SHARE:
        return
    path = case.path_parameters or {}
    for name, value in path.items():
        if name.endswith("_id") or name == "key":
            path[name] = 1
        elif isinstance(value, int):
            path[name] = abs(value) % 3
    for part in (path, case.query, case.body):
        for name in _VALUES.keys() & (part if isinstance(part, dict) else ()):
            if name != "key" or case.path.startswith("/listen/"):
                part[name] = _chance.choice(_VALUES[name])


@schemathesis.hook
def after_call(context: Any, case: Any, response: Any) -> None:
    with Path(os.environ["FUZZING_STATUSES"]).open("a") as file:
        file.write(f"{response.status_code} {case.operation.label}\n")
