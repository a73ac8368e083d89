"""Writing annotation files as other tools do. `tiers` maps a name to its labelled intervals."""

import io
import struct
from xml.sax.saxutils import escape, quoteattr

import openpyxl


def textgrid(tiers):
    """Praat's short text format."""

    def quoted(text):
        return '"' + text.replace('"', '""') + '"'

    end = max([1, *(b for intervals in tiers.values() for _, b, _ in intervals)])
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", 0, end, "<exists>"]
    lines.append(len(tiers))
    for name, intervals in tiers.items():
        lines += ['"IntervalTier"', quoted(name), 0, end, len(intervals)]
        lines += [value for a, b, label in intervals for value in (a, b, quoted(label))]
    return "".join(f"{line}\n" for line in lines)


def binary_textgrid(tiers):
    def text(value):
        if value.isascii():
            return struct.pack(">H", len(value)) + value.encode()
        return struct.pack(">HH", 0xFFFF, len(value)) + value.encode("utf-16-be")

    content = b"ooBinaryFile\x08TextGrid" + struct.pack(">dd?i", 0, 1, True, len(tiers))
    for name, intervals in tiers.items():
        content += b"\x0cIntervalTier" + text(name) + struct.pack(">ddi", 0, 1, len(intervals))
        content += b"".join(struct.pack(">dd", a, b) + text(label) for a, b, label in intervals)
    return content


def elan(tiers, media="", origin=0, participants=None):
    slots, body = [], ""
    for name, intervals in tiers.items():
        participant = quoteattr((participants or {}).get(name, ""))
        body += f"<TIER TIER_ID={quoteattr(name)} PARTICIPANT={participant}>\n"
        for start, end, label in intervals:
            at = len(slots)
            slots += [start, end]
            body += (
                f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{at}" TIME_SLOT_REF1="ts{at}"'
                f' TIME_SLOT_REF2="ts{at + 1}"><ANNOTATION_VALUE>{escape(label)}</ANNOTATION_VALUE>'
                "</ALIGNABLE_ANNOTATION></ANNOTATION>\n"
            )
        body += "</TIER>\n"
    times = "".join(
        f'<TIME_SLOT TIME_SLOT_ID="ts{at}" TIME_VALUE="{round(time * 1000)}"/>\n'
        for at, time in enumerate(slots)
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<ANNOTATION_DOCUMENT>\n<HEADER>'
        f'<MEDIA_DESCRIPTOR MEDIA_URL={quoteattr(media)} TIME_ORIGIN="{origin}"/></HEADER>\n'
        f"<TIME_ORDER>\n{times}</TIME_ORDER>\n{body}</ANNOTATION_DOCUMENT>\n"
    )


def htk(intervals):
    return "".join(f"{round(a * 1e7)} {round(b * 1e7)} {label}\n" for a, b, label in intervals)


def mlf(recordings):
    entries = (f'"*/{name}.lab"\n{htk(intervals)}.\n' for name, intervals in recordings.items())
    return "#!MLF!#\n" + "".join(entries)


def ctm(recording, intervals, channel=1):
    return "".join(f"{recording} {channel} {a} {b - a:.3f} {label}\n" for a, b, label in intervals)


def workbook(rows):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(buffer)
    return buffer.getvalue()
