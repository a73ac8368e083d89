"""Finding the teachers of a text: those given, else native readings, else synthetic ones."""

from collections import defaultdict
from functools import cached_property

from sqlalchemy import select

from app.corpora import service as corpora
from app.corpora.tables import Corpus, Speaker, Token, Utterance
from app.database import get, reading
from phonoscope.acoustics.frames import SAMPLE_RATE
from phonoscope.alignment import word_spans
from phonoscope.assessment.recorded import GivenTeachers
from phonoscope.comparison.teachers import Teacher, gender_of, matched, synthesise, voices_for
from phonoscope.errors import PhonoscopeError
from phonoscope.language.letters import letters
from phonoscope.language.transcript import spoken_words


class NativeReadings:
    """The utterances of every imported native corpus, by their text."""

    def of(self, text: str, gender: str | None) -> list[int]:
        """Their ids. People come before synthetic voices, and then the student's gender."""
        found = self._by_text.get(letters(text), [])
        people = [each for each in found if not each[2]]
        return matched([(key, own) for key, own, _ in sorted(people or found)], gender)

    @cached_property
    def _by_text(self) -> dict[str, list[tuple[int, str | None, bool]]]:
        native = select(Utterance.id, Utterance.transcript, Speaker.attributes, Corpus.synthetic)
        native = native.join(Utterance.speaker).join(Corpus, Corpus.id == Utterance.corpus_id)
        is_aligned = select(Token.id).where(Token.utterance_id == Utterance.id).exists()
        native = native.where(Corpus.native, is_aligned)
        by_text = defaultdict(list)
        with reading() as db:
            for key, text, attributes, synthetic in db.execute(native):
                by_text[letters(text)].append((key, gender_of(attributes), synthetic))
        return by_text


def native_teacher(utterance_id: int) -> Teacher:
    with reading() as db:
        utterance = get(db, Utterance, utterance_id)
        corpus = get(db, Corpus, utterance.corpus_id)
        token = db.scalars(select(Token).filter_by(utterance_id=utterance_id).limit(1)).one()
        words = list(word_spans(corpora.utterance_of(db, token).alignment))
    samples, _ = corpora.samples_of(utterance, SAMPLE_RATE)
    return Teacher(f"{utterance.speaker.name} of {corpus.name}", samples, words, corpus.synthetic)


class Teachers:
    def __init__(self, given: GivenTeachers | None, may_synthesise: bool) -> None:
        """Where any are given, nobody else teaches."""
        self._given, self._may_synthesise = given, may_synthesise
        self._natives = NativeReadings()

    def of(self, text: str, gender: str | None) -> list[Teacher]:
        if self._given is not None:
            if not (recorded := self._given.get(letters(text))):
                raise PhonoscopeError("no teacher that was given reads its text")
            return [each.load() for each in matched([(r, r.gender) for r in recorded], gender)]
        if natives := self._natives.of(text, gender):
            return list(map(native_teacher, natives))
        if not self._may_synthesise:
            raise PhonoscopeError(
                "no native corpus reads its text; give a teacher's recording with its word times"
            )
        return [synthesise(spoken_words(text), voice) for voice in voices_for(gender)]


def shown_name(teacher: Teacher) -> str:
    is_unsaid = teacher.synthetic and "synthetic" not in teacher.name
    return teacher.name + " (synthetic)" * is_unsaid
