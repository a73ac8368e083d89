"""ELAN's `.eaf` files."""

from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

from phonoscope.alignment import Interval
from phonoscope.corpus.listing import Tier, key_of
from phonoscope.errors import PhonoscopeError
from phonoscope.textfile import read_bytes

Slots = tuple[str, str]


def linked_media(path: Path) -> dict[str, float]:
    """The name of each linked file, and where in it the annotation's time starts."""
    try:
        return {
            unquote(media.get("MEDIA_URL", "")).replace("\\", "/").rpartition("/")[2]: (
                int(media.get("TIME_ORIGIN", 0)) / 1000
            )
            for media in _document(path).iter("MEDIA_DESCRIPTOR")
        }
    except (ValueError, OverflowError) as error:
        raise PhonoscopeError(f"{path.name} cannot be read as an ELAN file: {error}") from error


def read_elan(path: Path, recording: str = "") -> list[Tier]:
    """Every tier. Labels with no times of their own are joined, over the stretch they share."""
    origins = {key_of(name): origin for name, origin in linked_media(path).items()}
    # The linked file may since have been converted to another format.
    by_stem = {Path(name).stem: origin for name, origin in origins.items()}
    origin = origins.get(key_of(recording), by_stem.get(key_of(Path(recording).stem), 0.0))
    document = _document(path)
    try:
        times = {
            slot.attrib["TIME_SLOT_ID"]: origin + int(value) / 1000 if value else None
            for slot in document.iter("TIME_SLOT")
            for value in [slot.get("TIME_VALUE")]
        }
        slots = _slots_by_annotation(document)
        return [
            Tier(
                tier.attrib["TIER_ID"],
                _intervals(tier, slots, times),
                speaker=tier.get("PARTICIPANT", "").strip(),
                dependent="PARENT_REF" in tier.attrib,
            )
            for tier in document.iter("TIER")
        ]
    except KeyError as error:
        raise PhonoscopeError(f"{path.name} is damaged: it lacks {error}") from error
    except (ValueError, OverflowError) as error:
        raise PhonoscopeError(f"{path.name} is damaged: {error}") from error


def _document(path: Path) -> ElementTree.Element:
    try:
        # Expat fetches no external entity, and stops entities that multiply.
        document = ElementTree.fromstring(read_bytes(path))
    except (ElementTree.ParseError, LookupError) as error:
        raise ValueError(error) from error
    if document.tag != "ANNOTATION_DOCUMENT":
        raise ValueError("it is XML of another kind")
    return document


def _slots_by_annotation(document: ElementTree.Element) -> dict[str, Slots]:
    slots = {
        each.attrib["ANNOTATION_ID"]: (each.attrib["TIME_SLOT_REF1"], each.attrib["TIME_SLOT_REF2"])
        for each in document.iter("ALIGNABLE_ANNOTATION")
    }
    children = defaultdict(list)
    for each in document.iter("REF_ANNOTATION"):
        children[each.attrib["ANNOTATION_REF"]].append(each.attrib["ANNOTATION_ID"])
    waiting = list(slots)
    while waiting:
        parent = waiting.pop()
        for child in children.pop(parent, ()):
            slots[child] = slots[parent]
            waiting.append(child)
    return slots


def _intervals(
    tier: ElementTree.Element, slots: dict[str, Slots], times: dict[str, float | None]
) -> list[Interval]:
    labels = defaultdict(list)
    for each in tier.iterfind("ANNOTATION/*"):
        labels[slots[each.attrib["ANNOTATION_ID"]]].append(each.findtext("ANNOTATION_VALUE", ""))
    # A subdivision that nobody has aligned goes on from the slot where the one before it ends.
    following = {first: (last, texts) for (first, last), texts in labels.items()}
    intervals = []
    for (first, last), texts in labels.items():
        if (start := times[first]) is None:
            continue
        while (end := times[last]) is None:
            last, more = following.pop(last)
            texts += more
        if end < start:
            raise ValueError(f"an annotation runs from {start:g} back to {end:g} s")
        if label := " ".join(text.strip() for text in texts).strip():
            intervals.append((start, end, label))
    if any(times[first] is None for first in following):
        raise ValueError(f"the tier {tier.get('TIER_ID')!r} has an annotation with no start")
    return sorted(intervals)
