"""Guesses at where in the book the players are."""

from dataclasses import dataclass, fields, replace

import numpy as np

_BEAM = 400
_NEGLIGIBLE = 1e-12
_FIRST_TRUST = 0.9


@dataclass(frozen=True, slots=True)
class Guesses:
    places: np.ndarray
    shifts: np.ndarray  # semitones from the chart's key
    weights: np.ndarray  # what they leave of 1 belongs to no tune
    trust: np.ndarray  # how closely the band has kept to each
    ages: np.ndarray  # beats for which each has been followed

    @classmethod
    def fresh(cls, places: np.ndarray, shifts: np.ndarray, weights: np.ndarray) -> "Guesses":
        count = len(places)
        return cls(places, shifts, weights, np.full(count, _FIRST_TRUST), np.zeros(count, int))

    def __len__(self) -> int:
        return len(self.places)

    def take(self, chosen: np.ndarray) -> "Guesses":
        return Guesses(*(getattr(self, name)[chosen] for name in _COLUMNS))

    def scaled(self, factor: float | np.ndarray) -> "Guesses":
        return replace(self, weights=self.weights * factor)

    def joined(self, other: "Guesses") -> "Guesses":
        pairs = ((getattr(self, name), getattr(other, name)) for name in _COLUMNS)
        return Guesses(*map(np.concatenate, pairs))

    def merged(self, proposed: "Guesses") -> "Guesses":
        """The best of both, one guess for each place and key, with weights that sum to under 1."""
        both = self.joined(proposed.scaled(0.999))  # of two equals, the older knows its past
        order = np.argsort(-both.weights, kind="stable")[: 2 * _BEAM]
        _, first = np.unique(both.places[order] * 12 + both.shifts[order], return_index=True)
        kept = both.take(order[np.sort(first)[:_BEAM]])
        kept = kept.take(kept.weights > _NEGLIGIBLE)
        nowhere = max(1 - self.weights.sum(), 1e-6)
        return kept.scaled(1 / max(kept.weights.sum() + nowhere, 1))


_COLUMNS = [column.name for column in fields(Guesses)]
NO_GUESSES = Guesses.fresh(np.zeros(0, int), np.zeros(0, int), np.zeros(0))
