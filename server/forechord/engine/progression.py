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
