import os
import unicodedata

import numpy as np
import pytest

from phonoscope.corpus.scan import open_corpus, scan
from phonoscope.errors import PhonoscopeError
from tests.annotation_files import binary_textgrid, ctm, elan, htk, mlf, textgrid, workbook
from tests.helpers import tone, write_files, zipped
from tests.library.test_corpus_layouts import listed, reasons

WAV = tone(seconds=3, rate=1000)
WORDS = [(0.1, 0.3, "she"), (0.4, 0.7, "sat")]
SPANS = [(0.1, 0.2), (0.2, 0.3), (0.4, 0.5), (0.5, 0.6), (0.6, 0.7)]


def phones(labels="sh iy s ae t"):
    return [(*span, label) for span, label in zip(SPANS, labels.split(), strict=True)]


def tokens(utterance):
    at = utterance.start
    return [(round(at + t.start, 6), round(at + t.end, 6), t.phone) for t in utterance.labels]


def spans(listing):
    assert listing.problems == []
    return [(u.speaker, u.start, u.end, u.transcript) for u in listing.utterances]


PLAIN = {"words": WORDS, "phones": phones()}
LAYOUTS = {
    "MFA": {"a.TextGrid": textgrid({"words": WORDS, "phones": phones("SH IY1 S AE1 T")})},
    "IPA with pauses": {
        "a.TextGrid": textgrid(PLAIN | {"phones": [(0, 0.1, "sil"), *phones("ʃ iː s æ tʰ")]})
    },
    "FAVE": {"a.TextGrid": textgrid({"Ann - phone": phones(), "Ann - word": WORDS})},
    "MAUS": {
        "a.TextGrid": textgrid({"ORT-MAU": WORDS, "KAN-MAU": WORDS, "MAU": phones("S i: s { t")})
    },
    "L2-ARCTIC": {
        "textgrid/a.TextGrid": textgrid(PLAIN | {"phones": phones("b aa b aa b")}),
        "annotation/a.TextGrid": textgrid(
            PLAIN | {"phones": [*phones("SH,S,s IY1 S AE1,EH,s T"), (0.7, 0.8, "sil,AH,a")]}
        ),
        "transcript/a.txt": "She sat",
    },
    "binary": {"a.TEXTGRID": binary_textgrid(PLAIN)},
    "ELAN": {"a.eaf": elan(PLAIN)},
    "ELAN under another name": {"notes.eaf": elan(PLAIN, "file:///C:/My%20files/A.wav")},
    "HTK": {"a_words.lab": htk(WORDS), "a.lab": htk(phones())},
    "MLF": {"all.mlf": mlf({"a": phones("sh|she iy s|sat ae t")}).replace("|", " ")},
    "CTM": {"words.ctm": ctm("a", WORDS), "phones.ctm": ctm("a", phones("SH_B IY_E S_B AE_I T_E"))},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_tools_layout_gives_the_same_tokens(tmp_path, layout):
    listing = scan(write_files(tmp_path, {"a.WAV": WAV} | LAYOUTS[layout]))
    (utterance,) = listing.utterances
    assert tokens(utterance) == phones()
    assert [token.word for token in utterance.labels] == ["she"] * 2 + ["sat"] * 3
    assert listing.problems == listing.warnings == []


def test_elan_times_count_from_the_origin_of_their_recording(tmp_path):
    linked = elan({"text": [(0, 1, "hello")]}, "file:///x/Le%CC%81a.mp4", 1500, {"text": "Léa"})
    listing = scan(write_files(tmp_path, {"Léa.wav": WAV, "Léa.eaf": linked}))
    assert spans(listing) == [("Léa", 1.5, 2.5, "hello")]


def test_tiers_with_unknown_names_are_speakers_until_the_user_says_otherwise(tmp_path):
    write_files(tmp_path, {"a.wav": WAV, "a.TextGrid": textgrid({"A": WORDS, "B": phones()})})
    assert [u.speaker for u in scan(tmp_path).utterances] == ["A"] * 2 + ["B"] * 5
    (utterance,) = scan(tmp_path, tiers={"A": "words:Ann", "B": "phones:Ann"}).utterances
    assert (utterance.speaker, utterance.transcript, tokens(utterance)) == (
        "Ann",
        "she sat",
        phones(),
    )
    with pytest.raises(PhonoscopeError, match=r"no file has a tier named 'C' .*'A', 'B'"):
        scan(tmp_path, tiers={"C": "words"})


@pytest.mark.parametrize("said", ["[laugh] yes [cough]", "<s> yes </s>", "{NS} yes {LG}"])
def test_speech_between_two_markers_is_no_pause(tmp_path, said):
    turns = [(0, 1, said), (1, 2, "[laugh] <unk>"), (2, 3, "no")]
    write_files(tmp_path, {"a.wav": WAV, "a.TextGrid": textgrid({"text": turns})})
    assert [u.transcript for u in scan(tmp_path).utterances] == [said, "no"]


@pytest.mark.parametrize(
    "tiers",
    [
        {"words": WORDS, "target phones": phones()},
        {"actual_phones": phones("s iy s eh t"), "target_phones": phones(), "word-level": WORDS},
        {"Phonetic transcription": [(0, 1, "si sɛt")], "phones": phones()}
        | {"Orthographic transcription": [(0, 1, "she sat")]},
    ],
)
def test_a_word_that_describes_a_tier_is_no_speaker(tmp_path, tiers):
    files = {f"{s}/a.wav": WAV for s in "xy"} | {f"{s}/a.TextGrid": textgrid(tiers) for s in "xy"}
    found = scan(write_files(tmp_path, files)).utterances
    assert [(u.speaker, u.transcript, tokens(u)) for u in found] == [
        (speaker, "she sat", phones()) for speaker in "xy"
    ]


def test_a_tiers_speaker_in_several_folders_is_pointed_out(tmp_path):
    files = {f"{s}/a.TextGrid": textgrid({"Child": WORDS, s: WORDS}) for s in "xy"}
    (warning,) = scan(write_files(tmp_path, files | {f"{s}/a.wav": WAV for s in "xy"})).warnings
    assert "2 folders name the speaker Child" in warning.reason


def test_a_name_in_another_encoding_costs_only_its_own_file(tmp_path):
    stems = ("a", os.fsdecode("Léa".encode("latin-1")))
    write_files(tmp_path, {f"{s}.wav": WAV for s in stems} | {f"{s}.txt": "one" for s in stems})
    listing = scan(tmp_path)
    assert [u.name for u in listing.utterances] == ["a"]
    assert "L?a.wav: its name is not in UTF-8" in reasons(listing)


def test_a_long_recording_with_only_words_is_cut_between_them(tmp_path):
    words = [(at / 2, at / 2 + 0.4, f"w{at}") for at in range(7200)]
    files = {"a.wav": tone(10, 3600, rate=100), "a.ctm": ctm("a", words)}
    utterances = scan(write_files(tmp_path, files)).utterances
    assert max(u.end - u.start for u in utterances) <= 30
    placed = [(u.start + start, word) for u in utterances for start, _, word in u.timing.words]
    assert placed == [(start, word) for start, _, word in words]


def test_each_speakers_own_label_file_goes_with_their_recordings(tmp_path):
    files = {f"{s}/a.wav": WAV for s in "xy"} | {f"{s}/w.ctm": ctm("a", [(0, 1, s)]) for s in "xy"}
    listing = scan(write_files(tmp_path, files | {"all.ctm": ctm("a", WORDS)}))
    assert listed(listing) == [("x-a", "x", "x"), ("y-a", "y", "y")]
    assert reasons(listing) == "all.ctm: a: several recordings have that name"


ROWS = [
    ["File", "Speaker", "Text", "Start", "End", "L1"],
    ["a.wav", "Léa", "Yes, “one”", 0.5, 1.25, "fr"],
]
MANIFESTS = {
    "m.csv": 'File,Speaker,Text,Start,End,L1\r\nclips/a.wav,Léa,"Yes, “one”",0.5,1.25,fr\r\n',
    "m.CSV": "Class A\n\npath;spk;sentence;start;end;l1\n"
    "A;Léa;Yes, “one”;5,0E-01;1,25;fr\n;;;;;\n".encode("cp1252"),
    "m.tsv": "wav\tspeaker\ttext\tonset\tduration\tl1\n"
    "clips\\a.wav\tLéa\tYes, “one”\t0:00.5\t.75\tfr",
    "m.xlsx": workbook([["Class A"], [], *ROWS]),
}


@pytest.mark.parametrize("name", MANIFESTS)
def test_a_manifest_reads_the_same_however_it_was_saved(tmp_path, name):
    listing = scan(write_files(tmp_path, {"clips/a.wav": WAV, name: MANIFESTS[name]}))
    assert spans(listing) == [("Léa", 0.5, 1.25, "Yes, “one”")]
    assert listing.speaker_metadata == {"Léa": {"l1": "fr"}}


def test_a_tsv_file_may_leave_its_quotation_marks_bare(tmp_path):
    table = 'path\tsentence\na.wav\t"Go," she said.\nb.wav\t"And then\n'
    listing = scan(write_files(tmp_path, {"a.wav": WAV, "b.wav": WAV, "m.tsv": table}))
    assert [u.transcript for u in listing.utterances] == ['"Go," she said.', '"And then']


def test_a_manifests_bad_rows_are_named_and_the_rest_go_on(tmp_path):
    table = "file,text,start,end\na,one,,\ngone.wav,x,,\nsox a - |,x,,\nb,x,2,1\nc,x,,\nc,y,,\n"
    listing = scan(write_files(tmp_path, {f"{n}.wav": WAV for n in "abc"} | {"m.csv": table}))
    assert [u.transcript for u in listing.utterances] == ["one"]
    causes = [
        "row 3: its audio 'gone.wav' is missing",
        "row 4: it gives a pipe",
        "row 5: it ends at 1 s",
        "2 rows share c.wav",
    ]
    assert [c for c, p in zip(causes, listing.problems, strict=True) if c not in p.reason] == []


def test_a_time_that_a_formula_failed_to_give_is_not_taken_for_zero(tmp_path):
    table = workbook([["file", "text", "start", "end"], ["a", "one", "#DIV/0!", 2]])
    listing = scan(write_files(tmp_path, {"a.wav": WAV, "m.xlsx": table}))
    assert reasons(listing) == "m.xlsx: row 2: it needs both a start and an end, or neither"


def test_a_manifest_with_unknown_columns_is_named_as_the_cause(tmp_path):
    listing = scan(write_files(tmp_path, {"a.wav": WAV, "m.csv": "file,said\na.wav,one\n"}))
    assert reasons(listing).startswith("m.csv: it has no rows under a header with the columns")


def test_a_table_of_measurements_only_says_who_speaks(tmp_path):
    table = "file,speaker,start,end,f1\na.wav,Ann,0.1,0.2,500\na.wav,Ann,0.3,0.4,700\n"
    listing = scan(write_files(tmp_path, {"a.wav": WAV, "a.txt": "one", "vowels.csv": table}))
    assert spans(listing) == [("Ann", 0, None, "one")]


def test_a_tables_row_numbers_are_not_speakers(tmp_path):
    files = {f"ann/{n}.wav": WAV for n in "ab"} | {f"ann/{n}.txt": n for n in "ab"}
    listing = scan(write_files(tmp_path, files | {"snr.csv": "id,file,snr\n1,a,30\n2,b,20\n"}))
    assert listed(listing) == [("a", "ann", "a"), ("b", "ann", "b")]
    assert listing.other_files == ["snr.csv"]


def test_a_speaker_typed_in_two_ways_is_pointed_out(tmp_path):
    files = {"a.wav": WAV, "b.wav": WAV, "m.csv": "file,speaker,text\na,Bo,one\nb,BO.,two\n"}
    (warning,) = scan(write_files(tmp_path, files)).warnings
    assert warning.reason == "'Bo' and 'BO.' count as two speakers"


def test_several_tables_of_the_same_recordings_add_up(tmp_path):
    tables = {
        "m.csv": "file,text\na,one\n",
        "m.xlsx": workbook([["file", "text"], ["a", "one"]]),
        "consonants.csv": "file,speaker\na,Ann\nb,Bo\n",
        "vowels.csv": "file,speaker\na,Ann\nb,Cy\n",
    }
    listing = scan(write_files(tmp_path, tables | {"a.wav": WAV, "b.wav": WAV, "b.txt": "two"}))
    assert listed(listing) == [("a", "Ann", "one"), ("b", "Bo", "two")]
    assert reasons(listing) == "vowels.csv: an earlier table gives b.wav to Bo"


def test_an_annotation_that_a_manifest_overrides_is_named(tmp_path):
    files = {"a.wav": WAV, "a.TextGrid": textgrid(PLAIN), "m.csv": "file,text,start,end\na,x,1,2\n"}
    assert reasons(scan(write_files(tmp_path, files))).startswith("a.TextGrid: it is not read")


def test_a_speaker_table_finds_speakers_whose_zeros_a_spreadsheet_dropped(tmp_path):
    files = {"0042/a.wav": WAV, "0042/a.txt": "one", "0007/b.wav": WAV, "0007/b.txt": "two"}
    table = workbook([["Speaker", "Age"], [42, 9], [8, 11]])
    listing = scan(write_files(tmp_path, files | {"people.xlsx": table}))
    assert listing.speaker_metadata == {"0042": {"age": "9"}}
    assert "have no recordings here: 8" in listing.warnings[0].reason


def test_a_zip_as_macos_makes_it_keeps_accents_and_hides_its_extras(tmp_path):
    name = unicodedata.normalize("NFD", "Class A/Zoé/leçon 1")
    files = {f"{name}.WAV": WAV, f"{name}.txt": "one", f"__MACOSX/{name}.txt": b"\0\5"}
    files |= {"Class A/.DS_Store": b"\0", "Class A/Bo/b.wav": WAV, "Class A/Bo/b.txt": "two"}
    content = bytearray(zipped(files))
    # It writes UTF-8 without the flag that says so.
    for signature, flags in ((b"PK\3\4", 7), (b"PK\1\2", 9)):
        starts = [at for at in range(len(content)) if content.startswith(signature, at)]
        np.frombuffer(content, np.uint8)[np.add(starts, flags)] = 0
    with open_corpus(write_files(tmp_path, {"c.ZIP": content}) / "c.ZIP") as listing:
        assert listed(listing) == [("b", "Bo", "two"), ("leçon 1", "Zoé", "one")]
        assert listing.problems == listing.other_files == []
