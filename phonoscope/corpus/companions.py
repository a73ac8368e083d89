"""Which transcripts and annotation files belong to which recording."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from phonoscope.corpus import elan, htk, kaldi
from phonoscope.corpus.ctm import read_ctm
from phonoscope.corpus.listing import Listing, Tier, key_of
from phonoscope.errors import PhonoscopeError

TRANSCRIPT_SUFFIXES = (".txt", ".lab")
TIER_SUFFIXES = (".textgrid", ".eaf")
SUFFIXES = (*TRANSCRIPT_SUFFIXES, *TIER_SUFFIXES, ".phn", ".wrd")
# Folders that sort files by kind, as L2-ARCTIC's and VCTK's do, and say nothing of the speaker.
_KIND = re.compile(
    r"(wave?|wav\d\d|audio|flac|clip|txt|transcript(ion)?|textgrid|annotation|lab|label|eaf)s?",
    re.IGNORECASE,
)
_ONE_LEVEL = re.compile(r"[-_.](phone|word)s?$")
# LaBB-CAT names a stretch of a recording by its start and end.
_STRETCH = re.compile(r"(.+)\.(?:eaf|trs|textgrid|wav)_(\d{1,9}\.\d+)_\d+\.\d+", re.IGNORECASE)


def home_of(file: Path, root: Path) -> Path:
    """The file's folder, less those for kinds of file."""
    parts = file.parent.relative_to(root).parts if file.is_relative_to(root) else ()
    return root.joinpath(*(part for part in parts if not _KIND.fullmatch(part)))


class Companions:
    def __init__(self, files: Sequence[Path], recordings: Sequence[Path], listing: Listing) -> None:
        self._listing = listing
        self._by_stem: dict[tuple[Path, str], list[Path]] = defaultdict(list)
        self._levels: dict[tuple[Path, str], list[Path]] = defaultdict(list)
        # What files for many recordings say of each: by name, then by file.
        self._entries: dict[str, dict[Path, list[Tier] | str]] = defaultdict(dict)
        self._assigned: dict[str, dict[Path | None, list[Path]]] = {}
        self._unused: dict[tuple[str, Path], str] = {}
        self._stems = {(home_of(each, listing.root), key_of(each.stem)) for each in recordings}
        self._recordings: dict[str, list[Path]] = defaultdict(list)
        for recording in recordings:
            self._recordings[key_of(recording.stem)].append(recording)
        for file in files:
            try:
                self._index(file)
            except (PhonoscopeError, OSError) as error:
                listing.claimed.add(file)
                listing.report(file, error)

    def beside(self, recording: Path) -> dict[str, Path]:
        """By suffix: the file in its own folder, or else in one for that kind of file."""
        files = self._by_stem.get(self._place(recording), [])
        # L2-ARCTIC's `annotation` is its `textgrid` after correction, and sorts first.
        nearest = sorted(files, key=lambda file: (file.parent != recording.parent, file))
        return {file.suffix.lower(): file for file in reversed(nearest)}

    def namesakes(self, recording: Path) -> list[Path]:
        return self._by_stem.get(self._place(recording), [])

    def levels(self, recording: Path) -> list[Path]:
        """Such as `a_words.TextGrid` and `a_phones.lab`."""
        return self._levels.get(self._place(recording), [])

    def entries(self, name: str, recording: Path) -> list[list[Tier] | str]:
        """What CTM, MLF and chapter files say under `name`, if it can only mean `recording`."""
        if (key := key_of(name)) not in self._entries:
            return []
        if key not in self._assigned:
            self._assigned[key] = self._assign(key)
        files = self._assigned[key].get(recording) or self._assigned[key].get(None, [])
        for file in files:
            self._unused.pop((key, file), None)
        return [self._entries[key][file] for file in files]

    def _assign(self, key: str) -> dict[Path | None, list[Path]]:
        """The files that use a name, by the recording meant. None: no recording is so named."""
        rivals, below = self._recordings.get(key, []), defaultdict(list)
        for rival in rivals:
            for folder in rival.parents:
                below[folder].append(rival)
        assigned = defaultdict(list)
        for file in self._entries[key]:
            if len(meant := below.get(file.parent, rivals)) <= 1:
                assigned[meant[0] if meant else None].append(file)
        return assigned

    def report_unused(self) -> None:
        for (key, file), name in self._unused.items():
            cause = "several recordings have that name" if key in self._recordings else ""
            self._listing.report(
                file, f"{name}: {cause or 'it is listed here, but its audio recording is missing'}"
            )

    def _place(self, file: Path) -> tuple[Path, str]:
        return home_of(file, self._listing.root), key_of(file.stem)

    def _index(self, file: Path) -> None:
        suffix, (home, stem) = file.suffix.lower(), self._place(file)
        if file.name.lower().endswith(".trans.txt"):
            self._note(file, dict(kaldi.read_table(file, self._listing)))
        elif suffix == ".mlf":
            self._note(file, self._gathered(file, htk.read_mlf(file)))
        elif suffix == ".ctm" or file.name == "ctm":
            self._note(file, self._gathered(file, dict(read_ctm(file))))
        elif suffix not in SUFFIXES:
            return
        elif (home, stem) in self._stems:
            self._by_stem[home, stem].append(file)
        elif _ONE_LEVEL.search(stem):
            self._levels[home, _ONE_LEVEL.sub("", stem)].append(file)
        elif suffix == ".eaf":
            linked = ((home, key_of(Path(name).stem)) for name in elan.linked_media(file))
            if place := next((place for place in linked if place in self._stems), None):
                self._by_stem[place].append(file)

    def _gathered(
        self, file: Path, entries: dict[str, list[Tier] | str]
    ) -> dict[str, list[Tier] | str]:
        """Under the names of the recordings that are here, where the file has others for them."""
        gathered: dict[str, list[Tier] | str] = {}
        for name, entry in entries.items():
            stretch = None if key_of(name) in self._recordings else _STRETCH.fullmatch(name)
            if stretch is None or isinstance(entry, str):
                gathered[name] = entry
                continue
            earlier, by = gathered.get(stretch[1], []), float(stretch[2])
            so_far = {tier.name: tier.intervals for tier in earlier if isinstance(tier, Tier)}
            gathered[stretch[1]] = [
                replace(
                    tier,
                    intervals=[
                        *so_far.get(tier.name, ()),
                        *((start + by, end + by, label) for start, end, label in tier.intervals),
                    ],
                )
                for tier in entry
            ]
        if len(gathered) == 1 and self._place(file) in self._stems:
            ((name, entry),) = gathered.items()
            return {name if key_of(name) in self._recordings else file.stem: entry}
        return gathered

    def _note(self, file: Path, entries: dict[str, list[Tier] | str]) -> None:
        self._listing.claimed.add(file)
        for name, entry in entries.items():
            self._entries[key_of(name)][file] = entry
            self._unused[key_of(name), file] = name
