"""Trains and scores each row of the paper's tables on one split."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch import nn

from forechord.theory.alphabet import HORIZON, reduction, reduction_matrix
from forechord_training.corpora.splits import Split
from forechord_training.corpora.tune import Tune
from forechord_training.measures import Means, add_forecasts
from forechord_training.paper.ngram import START, KneserNey
from forechord_training.paper.training import Trainer
from forechord_training.paper.windows import Windows, scorable, windows_of
from forechord_training.recall import training as recall
from forechord_training.recall.network import Recall
from forechord_training.recall.performances import as_written

Forecaster = Callable[[Windows], np.ndarray]


@dataclass
class Experiment:
    split: Split[Tune]
    seed: int
    runs: Path
    epochs: int
    recall_epochs: int
    lstm_width: int
    beam_windows: int

    def score(self, model: str, alphabet: int) -> dict[str, float]:
        means, test = Means(), scorable(self.split.test)
        if model.startswith("recall"):
            for tune in test:
                self._score_recall(
                    means, tune, alphabet, 169 if model == "recall-169" else alphabet
                )
            return means.result()
        windows = windows_of(test, alphabet)
        order = np.random.default_rng(self.seed).permutation(len(windows.past))
        if model == "9-gram" and self.beam_windows:
            order = order[: self.beam_windows]
        forecast, unplayed = self._forecaster(model, alphabet), _unplayed(test, alphabet)
        for chosen in np.array_split(order, len(order) // 2000 + 1):
            _add(means, forecast(windows.take(chosen)), windows.take(chosen), unplayed[chosen])
        return means.result()

    def _score_recall(self, means: Means, tune: Tune, alphabet: int, heard_as: int) -> None:
        chances = recall.forecasts(self._recall, as_written(tune, heard_as).frames)[:-HORIZON]
        windows, unplayed = windows_of([tune], alphabet), _unplayed([tune], alphabet)
        _add(means, chances @ reduction_matrix(alphabet), windows, unplayed)

    @cached_property
    def _recall(self) -> Recall:
        torch.manual_seed(self.seed)
        network = Recall()
        train, validation, _ = self.split
        recall.train(
            network, train, validation, epochs=self.recall_epochs, seed=self.seed, runs=self.runs
        )
        return network

    def _forecaster(self, model: str, alphabet: int) -> Forecaster:
        certain = np.eye(alphabet, dtype=np.float32)
        if model == "random":
            rng = np.random.default_rng(self.seed)
            return lambda windows: certain[rng.integers(alphabet, size=windows.future.shape)]
        if model == "repeat":
            return lambda windows: certain[windows.past[:, -1:].repeat(HORIZON, 1)]
        if model == "9-gram":
            tunes = (*self.split.train, *self.split.validation)
            grams = KneserNey(
                (bytes(reduction(alphabet)[t.labels].tolist()) for t in tunes), alphabet
            )
            return lambda windows: np.array(
                [
                    grams.forecast(START * (heard < HORIZON) + bytes(past[-heard:]))
                    for past, heard in zip(windows.past.tolist(), windows.heard.tolist())
                ]
            )
        train, validation = (windows_of(part, alphabet) for part in self.split[:2])
        trainer = Trainer(train, validation, alphabet, self.epochs, self.seed, self.runs)
        if model == "lstm":
            return _run(trainer.lstm(self.lstm_width))
        return _run(trainer.mlp() if model == "mlp" else trainer.multiscale())


def _run(network: nn.Module) -> Forecaster:
    return torch.no_grad()(lambda windows: network(torch.tensor(windows.past)).softmax(-1).numpy())


def _add(means: Means, chances: np.ndarray, windows: Windows, unplayed: np.ndarray) -> None:
    right = add_forecasts(means, chances, windows.past[:, -1], windows.future, windows.position)
    means.add("unplayed", 100 * right[unplayed])
    means.add("unplayed share", 100 * unplayed)


def _unplayed(tunes: list[Tune], alphabet: int) -> np.ndarray:
    """For each window, whether its eight beats are a passage that the tune has not yet played."""
    flags = []
    for tune in tunes:
        passages = sliding_window_view(reduction(alphabet)[tune.labels], HORIZON)
        _, first, kind = np.unique(passages, axis=0, return_index=True, return_inverse=True)
        flags.append((first[kind.ravel()] + HORIZON > np.arange(len(passages)))[1:])
    return np.concatenate(flags)
