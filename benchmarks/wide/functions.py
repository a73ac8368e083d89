"""The public functions. They also make what the pages and commands are then timed on."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import phonoscope
from app import scripting
from app.corpora import service as corpora
from app.database import get, reading
from app.runs.tables import Run
from app.spreadsheets import to_csv
from benchmarks.tiling import spoken_in
from benchmarks.wide.stopwatch import Stopwatch

HEARD = "wide-heard"  # the corpus for whatever runs a model
NATIVE = "wide-native"  # the same recordings, since training needs natives
OTHERS = "wide-others"  # other speakers, for the experiments to report on
SET = "wide-set"
# Training is cut to nearly nothing, so this times all the rest. `comparison` trains at length.
BRIEF = {"max_batches": 2, "mixture_frames": 2000, "mixtures": 8, "shares": "100"}


def _simulated_labels(file: Path) -> Path:
    """Every fifth word is called wrong."""
    with reading() as db:
        words = [
            (each.utterance.name, index)
            for name in (HEARD, OTHERS)
            for each in corpora.aligned_utterances(db, corpora.named(db, name).id)
            for index in range(each.alignment[-1].word_index + 1)
        ]
    rows = ((*word, at % 5 == 0) for at, word in enumerate(words))
    file.write_text(to_csv(("utterance", "word_index", "mispronounced"), rows))
    return file


def time_all(
    watch: Stopwatch, corpus: str, recordings: Path, others: Path, scratch: Path
) -> dict[str, Any]:
    """Gives the ids and names of what was made, under the names that routes have for them."""

    def call(function: Callable[..., Any], *arguments: object, **options: object) -> Any:
        with watch.timing("functions", function.__name__):
            return function(*arguments, **options)

    call(scripting.import_corpus, recordings, HEARD, synthetic=True)
    scripting.import_corpus(recordings, NATIVE, native=True, synthetic=True)
    other = scripting.discover(corpus, k=60, restarts=1, resamples=0)
    report = call(scripting.discover, corpus)
    mapped = {phone for f in report.clusters if f.group == 1 for phone in f.mapped} - {"sil"}
    usable = [f for f in report.clusters if f.group == 3 and {p.phone for p in f.peaks} <= mapped]
    clusters = [f.id for f in sorted(usable, key=lambda f: -f.size)[:10]]
    call(scripting.search, report.run, phone="ah")
    call(scripting.decide, report.run, clusters[0], "accepted", "simulated")
    published = call(scripting.publish, report.run, SET, "simulated")
    call(scripting.label, SET, HEARD)
    call(scripting.export_set, SET, "tokens.tsv")
    model = call(
        scripting.train, "wide-dnn", [NATIVE], kind="dnn", layers=1, units=64, max_epochs=1
    )
    call(scripting.sweep, corpus, models=["default"], ks=[100])
    call(scripting.assess, recordings)
    call(scripting.assess_corpus, HEARD)
    scripting.import_corpus(others, OTHERS, synthetic=True)
    labels = _simulated_labels(scratch / "labels.csv")
    call(scripting.train_detector, "wide-detector", labels, corpus=HEARD)
    call(scripting.experiment, HEARD, OTHERS, [NATIVE], labels, **BRIEF)

    with reading() as db:
        run = get(db, Run, report.run)
        heard = corpora.aligned_utterances(db, corpora.named(db, HEARD).id)
        made = {
            "corpus": corpus,
            "corpus_id": run.corpus_id,
            "token_id": int(run.tokens.id[0]),
            "speaker": str(run.tokens.speakers[0]),
            "utterance_id": heard[0].utterance.id,
        }
    arrays = {
        a.utterance.name: s.posteriorgram for a, s in zip(heard, spoken_in(HEARD), strict=True)
    }
    (folder := scratch / "arrays").mkdir()
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)
    call(scripting.import_posteriorgrams, HEARD, folder, "wide-brought", "arpabet", 50)
    call(phonoscope.cluster, np.concatenate([each.posteriorgram for each in spoken_in(corpus)]))

    own = inspect.getmembers(scripting, lambda f: inspect.getmodule(f) is scripting)
    watch.expect("functions", [name for name, _ in own if not name.startswith("_")])
    return made | {
        "recordings": recordings,
        "run_id": report.run,
        "other": other.run,
        "clusters": clusters,
        "number": clusters[0],
        "set_id": published.id,
        "model_id": model and model.id,
    }
