"""Training and testing each system of Lee et al., section 6. A finished stage is never repeated."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from joblib import cpu_count

from phonoscope.acoustics.frames import STATES_PER_PHONE, Indexes, state_labels
from phonoscope.comparison import gop, svm
from phonoscope.comparison.comparing import compare
from phonoscope.comparison.design import Data, Design, Material, Speech, Student, System
from phonoscope.comparison.dtw import Floats, Metric
from phonoscope.comparison.features import word_features
from phonoscope.comparison.mixture import Mixture, fit_mixture
from phonoscope.comparison.results import Outcome
from phonoscope.parallel import in_threads
from phonoscope.progress import Progress, unreported
from phonoscope.trainable import checkpoints, dbn
from phonoscope.trainable.mfcc import with_deltas
from phonoscope.trainable.network import Network
from phonoscope.trainable.recipe import MFCC_STEP, Recipe

# A student's (teachers, words, features).
Describe = Callable[[Student], Floats]
_BASELINE_LAYERS = 2
_TEACHERS_REMEMBERED = 256


def run(
    material: Material, design: Design, stages: Path, progress: Progress = unreported
) -> dict[System, Outcome]:
    """Each stage is kept in a file whose name starts as `stages` does."""
    experiment, outcomes = _Experiment(material, design, stages), {}
    for number, system in enumerate(design.systems, start=1):
        title = f"{system.title} ({number} of {len(design.systems)})"
        experiment.progress = _within(title, progress)
        outcomes[system] = experiment.outcome(system)
    return outcomes


def _within(title: str, progress: Progress) -> Progress:
    return lambda stage, done, total: progress(f"{title}: {stage}", done, total)


class _Experiment:
    def __init__(self, material: Material, design: Design, stages: Path) -> None:
        self._material, self._design, self._stages = material, design, stages
        self.progress: Progress = unreported
        self._pretraining = dbn.Passes(design.pretraining_epochs, design.seed, design.max_batches)
        self._tuning = dbn.Passes(design.epochs, design.seed, design.max_batches)

    def outcome(self, system: System) -> Outcome:
        path = self._stage("outcome", *system)
        if not path.exists():
            checkpoints.save(self._tested(system), path)
        return Outcome(**checkpoints.load(path))

    def _stage(self, *name: object) -> Path:
        return self._stages.with_name("-".join(map(str, (self._stages.name, *name))))

    def _tested(self, system: System) -> dict[str, Any]:
        torch.set_num_threads(cpu_count())
        describe, facts = self._trained(system)
        torch.set_num_threads(1)  # From here on there is a thread for each utterance.
        training, test = (
            [each for each in students if each.mispronounced]
            for students in (self._material.training, self._material.test)
        )
        described = in_threads(
            lambda student: describe(student)[:, list(student.mispronounced)],
            training + test,
            "Describing words",
            self.progress,
        )
        words = list(described)
        # As in the paper, a training utterance has one teacher, and a test utterance all it can.
        machine = svm.fit(
            np.concatenate([each[0] for each in words[: len(training)]]),
            [wrong for student in training for wrong in student.mispronounced.values()],
            [student.speaker for student in training for _ in student.mispronounced],
            self._design.seed,
            self.progress,
        )
        risks = [machine.risks(each).mean(axis=0) for each in words[len(training) :]]
        return facts | {"risks": np.concatenate(risks).tolist(), "threshold": machine.threshold}

    def _trained(self, system: System) -> tuple[Describe, dict[str, float]]:
        if system.kind == "mfcc":
            return self._by_dtw(with_deltas, "euclidean"), {}
        if system.kind == "gp":
            mixture = self._mixture(self._design.mixtures)
            return self._by_dtw(lambda f: mixture.posteriorgram(with_deltas(f)), "inner"), {}
        labelled, labels = self._labelled(system)
        network, pretrained_frames = self._pretrained(system)
        tuned = self._stage("network", *system)
        if not tuned.exists():
            windows = network.windows_of([each.features for each in labelled])
            dbn.backpropagate(
                network, windows, torch.from_numpy(labels), self._tuning, self.progress
            )
            checkpoints.save(network.state_dict(), tuned)
        network.load_state_dict(checkpoints.load(tuned))
        facts = {
            "pretraining_epochs": self._pretraining.epochs_over(pretrained_frames),
            "epochs": self._tuning.epochs_over(len(labels)),
            "labelled_minutes": len(labels) * MFCC_STEP / 60 if system.share else 0.0,
        }
        if system.kind == "dbn":
            return self._by_dtw(network.states, "inner"), facts
        hmm = gop.Hmm(self._material.phone_set, labels)
        return lambda s: hmm.word_features(network.states(s.features), s.meant)[None], facts

    def _by_dtw(self, represent: Callable[[Floats], Floats], metric: Metric) -> Describe:
        readings = self._material.teachers

        @lru_cache(_TEACHERS_REMEMBERED)
        def teacher(at: int) -> Floats:
            return represent(readings[at].features)

        def describe(student: Student) -> Floats:
            frames = represent(student.features)
            comparisons = (
                compare(teacher(at), frames, readings[at].words, metric, MFCC_STEP)
                for at in student.teachers
            )
            return np.stack([word_features(each) for each in comparisons])

        return describe

    def _speech(self, data: Data) -> Sequence[Speech]:
        return [*self._material.natives, *(self._material.training if data == "both" else ())]

    def _pretrained(self, system: System) -> tuple[Network, int]:
        """Systems that differ only in their labels share one pre-training."""
        design, is_baseline = self._design, system.kind == "gop"
        recipe = Recipe(
            kind="dbn",
            layers=_BASELINE_LAYERS if is_baseline else design.layers,
            units=design.baseline_units if is_baseline else design.units,
            seed=design.seed,
        )
        states = STATES_PER_PHONE if is_baseline else 1
        network = Network.seeded(recipe, self._material.phone_set, states)
        windows = network.windows_of([each.features for each in self._speech(system.pretraining)])
        network.standardise_by(windows)
        path = self._stage("pretraining", system.kind, system.pretraining)
        dbn.pretrain(network, windows, self._pretraining, path, self.progress)
        return network, len(windows)

    def _labelled(self, system: System) -> tuple[Sequence[Speech], Indexes]:
        """The utterances for back-propagation, and all their frames' labels."""
        speech, phone_set = self._speech(system.backpropagation), self._material.phone_set
        if system.share == 0:
            return speech, self._mixture_labels
        order = np.random.default_rng(self._design.seed).permutation(len(speech))
        speech = [speech[at] for at in order[: -(-len(speech) * system.share // 100)]]
        states = np.concatenate(
            [state_labels(s.alignment, len(s.features), MFCC_STEP, phone_set) for s in speech]
        )
        return speech, states if system.kind == "gop" else states // STATES_PER_PHONE

    @cached_property
    def _mixture_labels(self) -> Indexes:
        """Each native frame's likeliest Gaussian, of as many as there are phones."""
        mixture = self._mixture(len(self._material.phone_set.phones))
        frames = (with_deltas(each.features) for each in self._material.natives)
        return np.concatenate([mixture.posteriorgram(each).argmax(axis=1) for each in frames])

    def _mixture(self, size: int) -> Mixture:
        self.progress(f"Fitting {size} Gaussians", 0, 0)
        frames = np.concatenate([with_deltas(each.features) for each in self._material.natives])
        return fit_mixture(frames, self._design.seed, size, self._design.mixture_frames)
