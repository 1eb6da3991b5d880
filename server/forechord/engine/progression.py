"""From eight distributions to eight chords that someone could play."""

import numpy as np

_SURE = 0.5


def playable(chances: np.ndarray, current: int) -> tuple[int, ...]:
    """The likeliest chord of each beat, less one-beat flickers that the model is unsure of."""
    chords = [current, *chances.argmax(1).tolist()]
    for step in range(1, len(chances)):
        before, chord, after = chords[step - 1 : step + 2]
        row = chances[step - 1]
        if before != chord != after and row[chord] < _SURE:
            chords[step] = before if row[before] >= row[after] else after
    return tuple(chords[1:])


def with_chord_held(chances: np.ndarray, held: int, displaced: int) -> np.ndarray:
    """A chord that the player holds in place of the tune's lasts until the tune next changes."""
    steps = np.logical_and.accumulate(chances.argmax(1) == displaced)
    chances = chances.copy()
    chances[steps, held] += chances[steps, displaced]
    chances[steps, displaced] = 0
    return chances
