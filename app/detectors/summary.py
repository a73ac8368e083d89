"""A detector's report in words, for its page and for the command line."""

from app.detectors.requests import DetectorRecord
from app.web.formats import count


def summary(detector: DetectorRecord) -> str:
    scores, part = detector.report.measured.scores, detector.report.measured.held_out
    return (
        f"{detector.name}: precision {scores.precision:.2f}, recall {scores.recall:.2f},"
        f" F {scores.f:.2f} on {count(part.examples, detector.unit)} ({part.mispronounced:,}"
        f" mispronounced) of {count(part.speakers, 'held-out speaker')}"
        + ", in synthetic speech" * detector.synthetic
        + ", against synthetic teachers" * bool(detector.report.synthetic_teachers)
    )


def caveats(detector: DetectorRecord) -> list[str]:
    report = detector.report
    counted = (
        ("Utterances compared with a synthetic English voice", report.synthetic_teachers),
        ("Labelled utterances that the corpus lacks", report.elsewhere),
        ("Utterances with no labels", report.unlabelled),
        (
            f"{detector.unit.capitalize()}s left out, for a label that is missing, disputed or"
            f" another {detector.unit}'s",
            report.unjudged,
        ),
    )
    found = [f"{what}: {number:,}" for what, number in counted if number]
    if detector.kind != "comparison":
        return found
    if (refused := report.other_texts_refused) is None:
        return [*found, "All its students read one text, so it cannot tell a reading of another"]
    return [*found, f"Readings refused against the teacher of another text: {refused:.0%}"]
