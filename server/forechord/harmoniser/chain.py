"""The default HMM of a style. A state is a chord relative to the tonic, and the one before it."""

from math import prod
from typing import NamedTuple

import numpy as np

from forechord.harmoniser.style import Style
from forechord.theory.alphabet import LABELS, QUALITIES, ROOT, TRANSPOSED, N, chroma

STATES = 192
_CHORDS = 72
_BORROWED = 250  # changes' worth of the base style that a smaller style starts from
_RARE = 0.002  # the share of the time under which a count says little
_CADENCE_ROOTS = (7, 5, 1, 10)


class Chain(NamedTuple):
    chords: np.ndarray  # [state]
    start: np.ndarray
    end: np.ndarray
    changes: np.ndarray  # [state, state], given that the chord changes
    restless: np.ndarray  # [strength, state]: the chance that it does
    # The network knows each genre. These are logs of how far a smaller style departs from its own.
    taste: np.ndarray  # [state]: in how much of the time that chord is sounding
    notes: np.ndarray  # [label, pitch class]: in the melody notes that it has over each chord

    @property
    def labels(self) -> np.ndarray:
        """[tonic, state]."""
        return TRANSPOSED[:, self.chords]


def _rows(style: Style, name: str) -> tuple[np.ndarray, np.ndarray]:
    """A table's values and counts, with a little of the base style's."""
    rows = style.table(name)
    if not style.base:
        return rows[:, :3], rows[:, 3].astype(float)
    values, counts = _rows(style.base, name)
    share = min(_BORROWED / style.base.table("changes")[:, 3].sum(), 1)
    return np.concatenate([rows[:, :3], values]), np.concatenate([rows[:, 3], share * counts])


def _tally(shape: tuple[int, ...], counts: np.ndarray, *indices: np.ndarray) -> np.ndarray:
    cells = np.ravel_multi_index(indices, shape)
    return np.bincount(cells, counts, prod(shape)).reshape(shape)


def _smoothed(counts: np.ndarray, fallback: np.ndarray, weight: float) -> np.ndarray:
    return (counts + weight * fallback) / (counts.sum(-1, keepdims=True) + weight)


def _normalised(values: np.ndarray) -> np.ndarray:
    return values / values.sum(-1, keepdims=True)


def _usual(style: Style) -> np.ndarray:
    beats, counts = _rows(style, "holds")
    return _normalised(np.bincount(beats[:, 1], counts, LABELS) + 1)


def _sung(style: Style) -> np.ndarray:
    """[label, pitch class]: the log chance of each melody note over each chord."""
    sung, counts = _rows(style, "notes")
    counted = _tally((len(QUALITIES), 12), counts, *sung.T[:2])
    notes = np.log(_smoothed(counted, _normalised(chroma()[1::12] + 0.25), 500))
    turned = notes[:, (np.arange(12) - np.c_[:12]) % 12].reshape(-1, 12)
    return np.vstack([np.zeros(12), turned])


def build_chain(style: Style) -> Chain:
    runs, times = _rows(style, "changes")
    first, second, third = runs.T
    pairs = _tally((LABELS, LABELS), times, second, third)
    seen = pairs.sum(0) * (np.arange(LABELS) != N) + 1e-3
    known = np.argsort(-seen, kind="stable")[:_CHORDS]
    common = np.argsort(-pairs[np.ix_(known, known)].ravel(), kind="stable")[: STATES - _CHORDS]
    before = np.concatenate([np.full(_CHORDS, N), known[common // _CHORDS]])
    chords = np.concatenate([known, known[common % _CHORDS]])
    remembers = before != N

    after_one = _smoothed(pairs[chords], _normalised(seen), 8)
    pair_state = np.zeros((LABELS, LABELS), int)
    pair_state[before[remembers], chords[remembers]] = np.flatnonzero(remembers)
    has_pair = pair_state > 0
    triples = _tally(
        (STATES, LABELS), times * has_pair[first, second], pair_state[first, second], third
    )
    after_two = _smoothed(triples, after_one, 8)
    # A change lands on the state that remembers where it came from, if there is one.
    lands = np.where(remembers, before == chords[:, None], ~has_pair[np.ix_(chords, chords)])
    changes = _normalised(after_two[:, chords] * lands * (chords != chords[:, None]) + 1e-12)

    beats, counts = _rows(style, "holds")
    holds = _tally((3, LABELS, 2), counts, *beats.T)
    overall = _normalised(holds.sum(1, keepdims=True) + 1)
    restless = _smoothed(holds, overall, 30)[:, chords, 1]

    # A piece ends on its tonic, best reached by a cadence.
    final = _smoothed(pairs[:, N] * (ROOT == 0), _normalised(seen * (ROOT == 0)), 3) + 1e-5
    cadence = np.where(remembers & np.isin(ROOT[before], _CADENCE_ROOTS), 1, 0.3)

    base = style.base or style
    return Chain(
        chords,
        _smoothed(pairs[N], _normalised(seen), 5)[chords] * ~remembers + 1e-12,
        final[chords] * cadence,
        changes,
        restless,
        np.log((_usual(style) + _RARE) / (_usual(base) + _RARE))[chords],
        _sung(style) - _sung(base),
    )
