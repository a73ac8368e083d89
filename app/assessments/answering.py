"""The short request that assesses one recording."""

import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from app.assessments.assessing import Method
from app.assessments.listings import one_student
from app.assessments.records import Choices, RecordingRequest, RecordingResult
from app.assessments.service import UPLOADED_TEACHER
from app.models.loading import assessor_model
from phonoscope import audio
from phonoscope.acoustics.aligner import Aligner
from phonoscope.acoustics.frames import SAMPLE_RATE
from phonoscope.alignment import Token
from phonoscope.assessment import scoring
from phonoscope.assessment.recorded import RecordedTeacher
from phonoscope.errors import PhonoscopeError
from phonoscope.language.letters import letters
from phonoscope.language.lexicon import Lexicon
from phonoscope.progress import unreported

# It builds its index of spellings once.
_lexicon = cache(Lexicon)


def assess_recording(request: RecordingRequest) -> RecordingResult:
    method, given = Method(request.choices), None
    if method.compares and request.teacher:
        if not request.teacher_words:
            raise PhonoscopeError("this detector needs the teacher's word times, in a TextGrid")
        (reading,) = one_student(request.teacher, request.text).utterances
        teacher = RecordedTeacher(UPLOADED_TEACHER, reading, request.teacher_words)
        given = {letters(request.text): [teacher]}
    listing, lexicon = one_student(request.recording, request.text, request.gender), _lexicon()
    results = list(method.assess(listing, Aligner(assessor_model, lexicon), unreported, given))
    if not results:
        raise PhonoscopeError(listing.problems[0].reason)
    (result,) = results
    guesses = {
        f"the dictionary lacks {word.word!r}, so it is scored against a guess:"
        f" {' '.join(phone.phone for phone in word.phones)}": None
        for word in result.words
        if word.phones and word.word in lexicon.generated
    }
    return RecordingResult(
        words=result.words,
        provenance=method.provenance.model_copy(update={"teacher": result.teacher}),
        warnings=[*(each.reason for each in listing.warnings), *guesses],
    )


def warm_up() -> None:
    """A digit and an unknown word load the speller of numbers and the index of spellings."""
    noise = np.random.default_rng(0).normal(0, 0.1, 2 * SAMPLE_RATE).astype(np.float32)
    with tempfile.TemporaryDirectory(prefix="phonoscope-") as folder:
        path = Path(folder, "noise.wav")
        path.write_bytes(audio.wav_bytes(noise, SAMPLE_RATE))
        with suppress(PhonoscopeError):  # Noise is not the text.
            assess_recording(
                RecordingRequest(recording=path, text="1 phonoscope", choices=Choices())
            )
    tokens = [Token(0, "a", 0, "ah", 0.5, 1.0)]
    scoring.assess(assessor_model().hear(noise), tokens)
    Method(Choices()).provenance.model_dump()
