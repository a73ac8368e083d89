"""Numbers and names as people read them."""

from dataclasses import dataclass

from pydantic import BaseModel

from phonoscope.discovery.findings import Finding
from phonoscope.phones import PhoneSet

_LATEX = {char: f"\\{char}" for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}",
}  # fmt: skip


def tex(text: str) -> str:
    return " ".join(text.split()).translate(str.maketrans(_LATEX))


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(share: float | None, digits: int = 0) -> str:
    return "–" if share is None else f"{share:.{digits}%}"


def decimal(value: float | None, digits: int = 2) -> str:
    return "–" if value is None else f"{value:.{digits}f}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def times(ratio: float | None) -> str:
    return "∞" if ratio is None else f"{ratio:.1f}" if ratio < 10 else f"{ratio:.0f}"


def sentence(message: str) -> str:
    """A cause as a sentence. One that starts with a file's or field's name keeps its case."""
    starts_with_word = message.split(" ", 1)[0].isalpha()
    return (message[:1].upper() + message[1:] if starts_with_word else message).rstrip(".") + "."


def ipa(finding: Finding, phone_set: PhoneSet) -> str:
    phones = finding.mapped or [peak.phone for peak in finding.peaks]
    return (", " if finding.mapped else " ~ ").join(phone_set.symbol(phone) for phone in phones)


@dataclass(frozen=True)
class Input:
    name: str
    label: str
    hint: str
    kind: str  # select, checkbox, number, text or textarea
    value: object
    choices: list[str]
    is_whole: bool


def inputs(model: BaseModel) -> dict[str, Input]:
    """A form's inputs from a model's fields, so that a new setting appears by itself."""
    made = {}
    for name, field in model.model_json_schema()["properties"].items():
        schema = field.get("anyOf", [field])[0]
        kind = {"boolean": "checkbox", "integer": "number", "number": "number"}.get(
            schema["type"], "text"
        )
        kind = (
            "select"
            if "enum" in schema
            else "textarea"
            if schema.get("maxLength", 0) > 1000
            else kind
        )
        label = (
            name
            if name == "k"
            else name.replace("_ms", " (ms)")
            .replace("n_best", "n-best")
            .replace("_", " ")
            .capitalize()
        )
        made[name] = Input(
            name,
            label,
            field["description"],
            kind,
            getattr(model, name),
            schema.get("enum", []),
            schema["type"] == "integer",
        )
    return made
