"""A run at a glance: its map, and its groups under another threshold."""

from collections import defaultdict

import numpy as np
from pydantic import BaseModel

from app.database import Json
from app.runs.tables import Run
from phonoscope.discovery.grouping import group_of, mapped_phones
from phonoscope.exploring.token_map import SIZE

_NATIVES_DRAWN = 5000


class Regrouped(BaseModel):
    cluster: int
    name: str
    group: int
    mapped: list[str]


class Grouping(BaseModel):
    threshold: float
    clusters: list[Regrouped]
    unmapped: dict[str, float]  # each phone with the largest share of it that one cluster holds


def regroup(run: Run, threshold: float | None) -> Grouping:
    threshold = threshold or run.parameters["threshold"]
    phones, findings = run.phone_set.phones, run.findings
    shares = np.array([[each.native_shares.get(p, 0) for each in findings] for p in phones])
    largest = zip(phones, shares.max(axis=1), strict=True)
    return Grouping(
        threshold=threshold,
        clusters=[
            Regrouped(
                cluster=each.id,
                name=each.name,
                group=group_of(len(columns)),
                mapped=[phones[column] for column in columns],
            )
            for each, columns in zip(findings, mapped_phones(shares, threshold), strict=True)
        ],
        unmapped={phone: share for phone, share in largest if 0 < share <= threshold},
    )


def map_of(run: Run) -> Json:
    """The drawn tokens as parallel lists, whose codes index the lists of names."""
    table, rows = run.tokens, run.tokens.drawn
    natives = table.native_point[:: -(-len(table.native_point) // _NATIVES_DRAWN)]
    return {
        "size": SIZE,
        "total": len(table),
        "x": table.point[rows, 0].tolist(),
        "y": table.point[rows, 1].tolist(),
        **{
            name: getattr(table, name)[rows].tolist()
            for name in ("id", "cluster", "phone", "speaker")
        },
        "clusters": [
            {"name": each.name, "group": each.group, "candidate": each.candidate}
            for each in run.findings
        ],
        "phones": run.phone_set.phones,
        "phone_points": table.phone_points.tolist(),
        "speakers": table.speakers.tolist(),
        "natives": natives.tolist(),
    }


def dots_by_code(drawn: Json, colour: str) -> dict[int, str]:
    """An SVG path for each cluster, phone or speaker. Groups take their clusters' paths."""
    steps: dict[int, list[str]] = defaultdict(list)
    codes = drawn["cluster" if colour == "group" else colour]
    for x, y, code in zip(drawn["x"], drawn["y"], codes, strict=True):
        steps[code].append(f"M{x} {y}h0")
    return {code: "".join(own) for code, own in steps.items()}
