"""The default HMM of a style. A state is a chord relative to the tonic, and the one before it."""

from typing import NamedTuple

import numpy as np

from forechord.harmoniser.style import Style
from forechord.theory.alphabet import LABELS, QUALITIES, ROOT, TRANSPOSED, N, chroma

STATES = 192
_CHORDS = 72
_BORROWED = 250  # changes' worth of the base style that a smaller style starts from
_CADENCE_ROOTS = (7, 5, 1, 10)


class Chain(NamedTuple):
    chords: np.ndarray  # [state]
    start: np.ndarray
    end: np.ndarray
    changes: np.ndarray  # [state, state], given that the chord changes
    restless: np.ndarray  # [strength, state]: the chance that it does
    usual: np.ndarray  # [state]: how much of the time its chord is sounding
    notes: np.ndarray  # [label, pitch class]: log odds of a melody note

    @property
    def labels(self) -> np.ndarray:
        """[tonic, state]."""
        return TRANSPOSED[:, self.chords]

    def moves(self, restless: np.ndarray) -> np.ndarray:
        return np.diag(1 - restless) + restless[:, None] * self.changes


def _counted(
    style: Style, name: str, shape: tuple[int, ...], columns: slice = slice(3)
) -> np.ndarray:
    rows, counts = style.table(name), np.zeros(shape, np.float32)
    np.add.at(counts, tuple(rows[:, columns].T), rows[:, 3])
    if style.base:
        share = min(_BORROWED / style.base.table("changes")[:, 3].sum(), 1)
        counts += share * _counted(style.base, name, shape, columns)
    return counts


def _smoothed(counts: np.ndarray, fallback: np.ndarray, weight: float) -> np.ndarray:
    return (counts + weight * fallback) / (counts.sum(-1, keepdims=True) + weight)


def _normalised(values: np.ndarray) -> np.ndarray:
    return values / values.sum(-1, keepdims=True)


def build_chain(style: Style) -> Chain:
    runs = _counted(style, "changes", (LABELS,) * 3)
    pairs = runs.sum(0)
    seen = pairs.sum(0) * (np.arange(LABELS) != N) + 1e-3
    known = np.argsort(-seen, kind="stable")[:_CHORDS]
    common = np.argsort(-pairs[np.ix_(known, known)].ravel(), kind="stable")[: STATES - _CHORDS]
    before = np.concatenate([np.full(_CHORDS, N), known[common // _CHORDS]])
    chords = np.concatenate([known, known[common % _CHORDS]])
    remembers = before != N

    after_one = _smoothed(pairs[chords], _normalised(seen), 8)
    after_two = _smoothed(runs[before, chords] * remembers[:, None], after_one, 8)
    # A change lands on the state that remembers where it came from, if there is one.
    has_pair = np.zeros((LABELS, LABELS), bool)
    has_pair[before[remembers], chords[remembers]] = True
    lands = np.where(remembers, before == chords[:, None], ~has_pair[np.ix_(chords, chords)])
    changes = _normalised(after_two[:, chords] * lands * (chords != chords[:, None]) + 1e-12)

    holds = _counted(style, "holds", (3, LABELS, 2))
    overall = _normalised(holds.sum(1, keepdims=True) + 1)
    restless = _smoothed(holds, overall, 30)[:, chords, 1]

    # A piece ends on its tonic, best reached by a cadence.
    final = _smoothed(pairs[:, N] * (ROOT == 0), _normalised(seen * (ROOT == 0)), 3) + 1e-5
    cadence = np.where(remembers & np.isin(ROOT[before], _CADENCE_ROOTS), 1, 0.3)

    counted = _counted(style, "notes", (len(QUALITIES), 12), slice(2))
    notes = np.log(12 * _smoothed(counted, _normalised(chroma()[1::12] + 0.25), 500))
    by_label = [np.zeros(12), *(np.roll(row, root) for row in notes for root in range(12))]
    return Chain(
        chords,
        _smoothed(runs[N, N], _normalised(seen), 5)[chords] * ~remembers + 1e-12,
        final[chords] * cadence,
        changes,
        restless,
        _normalised(holds.sum((0, 2)) + 1)[chords],
        np.array(by_label, np.float32),
    )
