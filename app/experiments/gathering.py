"""From imported corpora and a table of labels to what the experiments work on."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from app import store
from app.corpora.service import AlignedUtterance
from app.corpora.tables import Corpus
from app.experiments.teachers import dictionary_entries, synthetic_teacher
from app.models.mfccs import mfccs_of
from app.models.posteriorgrams import require_phones
from phonoscope import __version__
from phonoscope.alignment import word_spans
from phonoscope.assessment.judgements import Labels
from phonoscope.assessment.matching import Prompt, match
from phonoscope.comparison import svm, teachers
from phonoscope.comparison.design import Material, Reading, Speech, Student
from phonoscope.corpus.listing import Problem
from phonoscope.errors import PhonoscopeError
from phonoscope.language.letters import letters
from phonoscope.language.lexicon import Lexicon
from phonoscope.parallel import in_threads
from phonoscope.phones import BUILT_IN, PhoneSet, Pronunciation
from phonoscope.progress import Progress
from phonoscope.trainable.mfcc import mfcc

Part = tuple[Corpus, Sequence[AlignedUtterance]]
# A native utterance's id, or a synthetic voice and what it is to say.
TeacherKey = int | tuple[str, tuple[str, ...]]


@dataclass(frozen=True)
class _Plan:
    each: AlignedUtterance
    teachers: Sequence[TeacherKey]
    meant: Sequence[Pronunciation]
    mispronounced: dict[int, bool]


class Gatherer:
    """Checks all that it can when made, and leaves the slow work to `material`."""

    def __init__(
        self, training: Part, test: Part, natives: Sequence[Part], labels: Labels, phones: PhoneSet
    ) -> None:
        self._phone_set, self._lexicon = phones, Lexicon()
        self._natives = [(corpus, each) for corpus, own in natives for each in own]
        if not self._natives:
            raise PhonoscopeError("the native corpora hold no aligned utterance")
        require_phones([*training[1], *test[1], *(each for _, each in self._natives)], phones)
        self._readers: dict[tuple[str, ...], list[tuple[TeacherKey, str | None]]]
        self._readers = defaultdict(list)
        for _, each in self._natives:
            self._readers[_text(each)].append((each.utterance.id, _gender(each)))
        self.problems: list[Problem] = []
        self.labelled_elsewhere = len(labels)
        self._labelled: set[str] = set()
        self._training = self._planned(training, labels, most_teachers=1)
        self._test = self._planned(test, labels, teachers.MOST_TEACHERS)
        svm.folds(
            [wrong for plan in self._training for wrong in plan.mispronounced.values()],
            [
                plan.each.utterance.speaker.name
                for plan in self._training
                for _ in plan.mispronounced
            ],
        )
        if not any(any(plan.mispronounced.values()) for plan in self._test):
            raise PhonoscopeError(f"no word of {test[0].name} is labelled as mispronounced")

    @property
    def fingerprint(self) -> str:
        plans = [
            [(p.each.utterance.id, p.teachers, p.mispronounced) for p in plans]
            for plans in (self._training, self._test)
        ]
        return store.key_of(plans, [each.utterance.id for _, each in self._natives], __version__)

    def _planned(self, part: Part, labels: Labels, most_teachers: int) -> list[_Plan]:
        corpus, utterances = part
        prompts = {
            each.utterance.name: Prompt(each.utterance.speaker.name, _words(each))
            for each in utterances
        }
        matched, plans = match(labels, prompts), []
        if twice := sorted(self._labelled & matched.labels.keys()):
            raise PhonoscopeError(
                f"both corpora have an utterance named {twice[0]}, so its labels fit either"
            )
        self._labelled |= matched.labels.keys()
        problems = matched.problems
        self.labelled_elsewhere = max(0, self.labelled_elsewhere - len(labels) + matched.elsewhere)
        for each in utterances:
            words = matched.labels.get(each.utterance.name, {}).items()
            judged = {at: w.mispronounced for at, w in sorted(words) if w.mispronounced is not None}
            plans.append(_Plan(each, (), (), {}))
            if not judged:
                continue
            try:
                chosen = self._teachers(each)[:most_teachers]
                plans[-1] = _Plan(each, chosen, self._meant(each), judged)
            except PhonoscopeError as error:
                problems.append(Problem(each.utterance.name, str(error)))
        if not any(plan.mispronounced for plan in plans):
            example = f" ({problems[0].file}: {problems[0].reason})" if problems else ""
            raise PhonoscopeError(f"no utterance of {corpus.name} has labels to use{example}")
        self.problems += problems
        return plans

    def _teachers(self, each: AlignedUtterance) -> list[TeacherKey]:
        if all(text := _text(each)) and text in self._readers:
            return teachers.matched(self._readers[text], _gender(each))
        if self._phone_set.name not in BUILT_IN:
            raise PhonoscopeError("no native reads its text, and synthetic voices speak English")
        return [
            (voice, dictionary_entries(_words(each)))
            for voice in teachers.voices_for(_gender(each))
        ]

    def _meant(self, each: AlignedUtterance) -> list[Pronunciation]:
        # A corpus's own labels say what was said, which would tell the baseline the answer.
        if each.utterance.own_labels and self._phone_set.name in BUILT_IN:
            return [
                self._lexicon.pronunciations(word)[0] for word in dictionary_entries(_words(each))
            ]
        words = groupby(each.alignment, key=lambda token: token.word_index)
        return [tuple(token.phone for token in tokens) for _, tokens in words]

    def material(self, progress: Progress) -> Material:
        plans = self._training + self._test
        everyone = [each for _, each in self._natives] + [plan.each for plan in plans]
        computed = mfccs_of(everyone, progress)
        features = dict(zip((each.utterance.id for each in everyone), computed, strict=True))
        natives = {each.utterance.id: (corpus, each) for corpus, each in self._natives}

        def reading(key: TeacherKey) -> Reading:
            if isinstance(key, int):
                corpus, each = natives[key]
                return Reading(features[key], list(word_spans(each.alignment)), corpus.synthetic)
            teacher = synthetic_teacher(*key, self._lexicon)
            return Reading(mfcc(teacher.samples), teacher.words, synthetic=True)

        keys = list(dict.fromkeys(key for plan in plans for key in plan.teachers))
        places = {key: at for at, key in enumerate(keys)}
        students = [
            Student(
                features[plan.each.utterance.id],
                plan.each.alignment,
                plan.each.utterance.speaker.name,
                plan.meant,
                [places[key] for key in plan.teachers],
                plan.mispronounced,
            )
            for plan in plans
        ]
        return Material(
            self._phone_set,
            [Speech(features[key], each.alignment) for key, (_, each) in natives.items()],
            students[: len(self._training)],
            students[len(self._training) :],
            list(in_threads(reading, keys, "Preparing teachers", progress)),
        )


def _words(each: AlignedUtterance) -> list[str]:
    return [word for _, _, word in word_spans(each.alignment)]


def _text(each: AlignedUtterance) -> tuple[str, ...]:
    return tuple(map(letters, _words(each)))


def _gender(each: AlignedUtterance) -> str | None:
    return teachers.gender_of(each.utterance.speaker.attributes)
