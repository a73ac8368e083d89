"""Votes, and reading a table of them."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from phonoscope.errors import PhonoscopeError
from phonoscope.sheets import read_sheet

Role = Literal["candidate", "p1", "p2"]
Choice = Literal["p1", "p2", "equal", "neither"]
ROLES: tuple[Role, ...] = get_args(Role)
CHOICES: tuple[Choice, ...] = get_args(Choice)

# Columns of our own export. A row with one of them true does not count.
SET_ASIDE = ("excluded", "unusable", "repeat")
_TRUTH = {
    "true": True,
    "yes": True,
    "1": True,
    "t": True,
    "false": False,
    "no": False,
    "0": False,
    "f": False,
    "": False,
}


class Vote(NamedTuple):
    listener: str
    candidate: str
    clip: str
    role: str
    choice: str


@dataclass(frozen=True)
class VoteSheet:
    votes: list[Vote]
    set_aside: dict[str, int]  # rows that do not count, by cause
    synthetic: bool  # the clips were synthetic speech

    @property
    def clips_in_two_roles(self) -> list[str]:
        """Right where clips are numbered within each role, and otherwise a slip."""
        roles = Counter(clip for clip, _ in {(vote[1:3], vote.role) for vote in self.votes})
        return sorted(f"{clip} of {name}" for (name, clip), count in roles.items() if count > 1)


def read_votes(path: Path) -> VoteSheet:
    votes: dict[tuple[str, str, str, str], Vote] = {}
    set_aside: Counter[str] = Counter()
    spellings: dict[tuple[str, str], str] = {}
    synthetic = False
    for number, row in read_sheet(path, Vote._fields):
        try:
            flags = [
                name
                for name in (*SET_ASIDE, "synthetic")
                if name in row and _is_true(row[name], name)
            ]
            synthetic |= "synthetic" in flags
            if flags and flags[0] in SET_ASIDE:
                set_aside[flags[0]] += 1
                continue
            vote = _parse(row, spellings)
        except PhonoscopeError as error:
            raise PhonoscopeError(f"{path.name}, row {number}: {error}") from error
        if votes.setdefault(vote[:4], vote) is not vote:
            set_aside["repeat"] += 1
    if not votes:
        raise PhonoscopeError(f"{path.name} holds no votes that count")
    return VoteSheet(list(votes.values()), dict(set_aside), synthetic)


def _parse(row: dict[str, str], spellings: dict[tuple[str, str], str]) -> Vote:
    if empty := [name for name in Vote._fields if not row[name]]:
        raise PhonoscopeError(f"{empty[0]} is empty")
    role, choice = row["role"].lower(), row["choice"].lower()
    if role not in ROLES:
        raise PhonoscopeError(f"role is {row['role']!r}, and must be candidate, p1 or p2")
    if choice not in CHOICES:
        raise PhonoscopeError(f"choice is {row['choice']!r}, and must be p1, p2, equal or neither")
    for column in ("listener", "candidate", "clip"):
        # "s_S" and "s_s" differ in SAMPA, and "Ann" and "ann" do not: only the researcher knows.
        if (first := spellings.setdefault((column, row[column].lower()), row[column])) != row[
            column
        ]:
            raise PhonoscopeError(
                f"{column} {row[column]!r} differs from {first!r} above only in letter case;"
                " spell one thing one way, and two things differently"
            )
    return Vote(row["listener"], row["candidate"], row["clip"], role, choice)


def _is_true(cell: str, column: str) -> bool:
    if cell.lower() not in _TRUTH:
        raise PhonoscopeError(f"{column} is {cell!r}, and must be true or false")
    return _TRUTH[cell.lower()]
