"""When the melody comes round again, so do the chords that were played under it."""

import numpy as np

from forechord.engine.frames import LONGEST_LAG
from forechord.engine.observation import REST, Observation
from forechord.theory.alphabet import HORIZON, LABELS

# Evidence, in nats.
_SAME_NOTE, _SAME_HELD, _OTHER_NOTE, _OTHER_CHORD = 1.3, 0.25, -1.2, -1.0
_NEEDED, _MOST = 8.0, 14.0
_WITH_CHORDS, _ALONE = 0.15, 0.95  # the share of the forecast that a sure match may take
_UNPLAYED = -1
_STEPS = np.arange(HORIZON)


class MelodyMemory:
    """Costs nothing until a melody is heard."""

    sure = 0.0

    def __init__(
        self, past: np.ndarray | None = None, scores: np.ndarray | None = None, share: float = 0
    ) -> None:
        self._past = past  # [melody or played chord, lag]
        self._scores = scores
        self._share = share

    def after(self, seen: Observation, expected: np.ndarray) -> "MelodyMemory":
        if self._past is None and seen.melody == REST:
            return self
        past = np.full((2, LONGEST_LAG + 1), REST)
        if self._past is not None:
            past[:, 1:] = self._past[:, :-1]
        past[:, 0] = seen.melody, seen.label if seen.played else _UNPLAYED
        melody, chords = past[:, 1:]
        held = seen.melody in (REST, melody[0])
        evidence = np.where(melody == seen.melody, _SAME_HELD if held else _SAME_NOTE, _OTHER_NOTE)
        if seen.melody == REST:
            evidence = np.where(melody == REST, -0.1, -0.5)
        if seen.played:
            evidence += _OTHER_CHORD * (chords != seen.label)
        scores = (evidence + (0 if self._scores is None else self._scores)).clip(0, _MOST)
        scores[np.arange(1, LONGEST_LAG + 1) % seen.metre != 0] = 0
        return MelodyMemory(past, scores, _WITH_CHORDS if seen.played else _ALONE)

    def blend(self, chances: np.ndarray, doubt: float) -> np.ndarray:
        if self._past is None or self._scores is None:
            return chances
        lags = np.flatnonzero(self._scores[HORIZON - 1 :] > _NEEDED - 3) + HORIZON
        if not len(lags):
            return chances
        votes = self._past[1, lags[:, None] - 1 - _STEPS]
        odds = np.exp(self._scores[lags - 1] - _NEEDED)[:, None] * (votes != _UNPLAYED)
        weights = self._share * odds / (1 + odds.sum(0))
        cells = (_STEPS * LABELS + votes.clip(0)).ravel()
        voted = np.bincount(cells, weights.ravel(), HORIZON * LABELS).reshape(HORIZON, LABELS)
        blended = chances.copy()
        blended[1:] = voted + (1 - weights.sum(0))[:, None] * chances[1:]
        return blended
