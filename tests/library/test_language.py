import numpy as np
import pytest

from phonoscope.errors import PhonoscopeError
from phonoscope.language.analogy import Analogy
from phonoscope.language.lexicon import Lexicon, _dictionary, read_lexicon, read_pronunciations
from phonoscope.language.transcript import spoken_words
from phonoscope.phones import ARPABET, built_in, read_phone_list
from tests.helpers import write_files


@pytest.mark.parametrize(
    ("typed", "spoken"),
    [
        ("“Don’t go,” she said. [laugh]", "don't go she said"),
        ("A café—naïve & well-known", "a cafe naive and well-known"),
        ("21 cats, 1,250 dogs", "twenty one cats one thousand two hundred fifty dogs"),
        ("the 3rd of May 1905", "the third of may nineteen oh five"),
        ("$1 or 2.5%", "one dollar or two point five percent"),
        ("the 1980s", "the nineteen eighties"),
        ("007", "zero zero seven"),
    ],
)
def test_a_transcript_becomes_the_words_that_were_spoken(typed, spoken):
    assert spoken_words(typed) == spoken.split()


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("[noise] ...", "no words"),
        ("hello 你好", "Latin"),
        *((typed, "write it out") for typed in ("£5", "$3.50", "at 3:05", "1/2 a cup", "20°")),
    ],
)
def test_a_transcript_that_cannot_be_spoken_is_refused(typed, cause):
    with pytest.raises(PhonoscopeError, match=cause):
        spoken_words(typed)


def test_an_unknown_word_gets_a_pronunciation_and_is_listed():
    lexicon = Lexicon({"cat": [("k", "aa", "t")]})
    assert lexicon.pronunciations("cat") == [("k", "aa", "t")]
    assert lexicon.pronunciations("dog")[0] == ("d", "ao", "g")
    assert lexicon.pronunciations("blicking") == [("b", "l", "ih", "k", "ih", "ng")]
    assert list(lexicon.generated) == ["blicking"]


def test_generated_pronunciations_are_often_exactly_the_dictionarys():
    known = dict(_dictionary())
    words = [word for word in known if word.isalpha()]
    hidden = {w: known.pop(w) for w in np.random.default_rng(0).choice(words, 60, replace=False)}
    analogy = Analogy(known)
    assert sum(analogy.pronounce(word) in listed for word, listed in hidden.items()) >= 24


def test_lexicons_of_cmudict_kaldi_and_mfa_read_alike(tmp_path):
    text = ";;; note\nREAD  R IY1 D\nread(2) r eh d\n\nRead\t0.5\t0.1\tR IY1 D\n<unk> spn\n"
    path = write_files(tmp_path, {"lexicon.txt": text}) / "lexicon.txt"
    assert read_lexicon(path) == {"read": [("r", "iy", "d"), ("r", "eh", "d")]}


def test_pronunciations_lose_stress_and_position_and_name_a_bad_line(tmp_path):
    write_files(tmp_path, {"good": "u.1.0\tW_B IY0_E\n", "bad": "u.0 W\nu.1 QQ\n"})
    assert read_pronunciations(tmp_path / "good") == {"u.1": {0: ("w", "iy")}}
    with pytest.raises(PhonoscopeError, match="line 2: 'QQ'"):
        read_pronunciations(tmp_path / "bad")


@pytest.mark.parametrize("size", [61, 48, 39])
def test_timit_sets_have_their_size_and_take_every_finer_label(size):
    phone_set = built_in(f"timit{size}")
    assert len(phone_set.phones) == size
    assert {phone_set.column(label) for label in built_in("timit61").phones} == set(range(size))


def test_the_default_set_has_39_phones_with_ipa_and_examples():
    assert len(ARPABET.examples) == 39
    assert (ARPABET.ipa["th"], ARPABET.fold("AH0"), ARPABET.fold("sp")) == ("θ", "ah", None)


def test_a_kaldi_phone_list_is_ordered_by_its_numbers(tmp_path):
    phone_set = read_phone_list(write_files(tmp_path, {"p": "ø 2\nSIL 0\nY 1\ny 3\n"}) / "p")
    assert phone_set.phones == ("SIL", "Y", "ø", "y")
    assert (phone_set.pause, phone_set.column("Y"), phone_set.column("y")) == (0, 1, 3)


@pytest.mark.parametrize(
    "typed",
    [
        "# Mine\nSymbol\tIPA\naa\tɑ\tfather\nth\tθ\tthink\ns\t\tsee\n",
        "Our list\n\nIPA;Phone;Note\nɑ;aa;long\nθ;th;\n;s;\n",
    ],
)
def test_a_short_list_of_ipa_is_read_as_typed(tmp_path, typed):
    phone_set = read_phone_list(write_files(tmp_path, {"p": typed}) / "p")
    assert [phone_set.symbol(phone) for phone in phone_set.phones] == ["ɑ", "θ", "s"]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("0 aa\n1 b\n", "phone first"),
        ("aa 0\nb 2\n", "no gap"),
        ("All of my phones\na\nb", "All of"),
    ],
)
def test_a_phone_list_that_could_be_misread_is_refused(tmp_path, typed, cause):
    with pytest.raises(PhonoscopeError, match=cause):
        read_phone_list(write_files(tmp_path, {"p": typed}) / "p")
