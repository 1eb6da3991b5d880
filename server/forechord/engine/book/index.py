"""Finds the places where a run of changes occurs, in any key."""

import numpy as np

_BITS = 11
_LONGEST = 5  # changes in a key
MOST_PLACES = 1200


def _keys(roots: np.ndarray, kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The beats at which something changes, and a key for each: the latest change is highest."""
    changes = np.flatnonzero((roots[1:] != roots[:-1]) | (kinds[1:] != kinds[:-1])) + 1
    lasted = np.diff(changes, prepend=0).clip(max=8)
    moves = (roots[changes].astype(np.int64) - roots[changes - 1]) % 12
    tokens = (moves * 15 + kinds[changes]) * 9 + lasted
    keys = np.zeros(len(tokens), np.int64)
    for back in range(min(_LONGEST, len(tokens))):
        keys[back:] |= tokens[: len(tokens) - back] << _BITS * (_LONGEST - 1 - back)
    return changes, keys


class Index:
    def __init__(self, roots: np.ndarray, kinds: np.ndarray, shortest: int) -> None:
        changes, keys = _keys(roots, kinds)
        order = keys.argsort(kind="stable")
        self._places, self._keys, self._shortest = (
            changes[order].astype(np.int32),
            keys[order],
            shortest,
        )

    def places(self, roots: np.ndarray, kinds: np.ndarray) -> np.ndarray:
        """Where the book ends as this history does, by the fewest changes that narrow it enough."""
        low = high = 0
        if len(roots) > 1 and (roots[-1] != roots[-2] or kinds[-1] != kinds[-2]):
            _, keys = _keys(roots, kinds)
            for length in range(self._shortest, min(_LONGEST, len(keys)) + 1):
                unused = _BITS * (_LONGEST - length)
                prefix = int(keys[-1]) >> unused
                low, high = self._keys.searchsorted([prefix << unused, (prefix + 1) << unused])
                if high - low <= MOST_PLACES:
                    break
        return self._places[low : min(high, low + MOST_PLACES)]
