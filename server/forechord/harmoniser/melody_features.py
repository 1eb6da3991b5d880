"""A melody as the learned emission sees it: for each beat, numbers for each pitch class."""

from collections.abc import Sequence

import numpy as np

from forechord.theory.bars import middle_of_bar
from forechord.theory.score import Note

GENRES = ("jazz", "rock", "pop")
CONTEXT = 3 + len(GENRES)
_RECENT = 6
_DECAYS = np.array([0.75, 0.93, 0.995], np.float32)
LIVE_FEATURES = 3 * _RECENT + 2 + 2 * len(_DECAYS)


def beat_notes(notes: Sequence[Note], beats: int) -> np.ndarray:
    """[beat, pitch class, 3]: how long it sounds, whether on the beat, and whether struck."""
    rows = np.zeros((beats, 12, 3), np.float32)
    for start, end, pitch in notes:
        for beat in range(max(int(start), 0), min(int(end) + 1, beats)):
            sounding = min(end, beat + 1) - max(start, beat)
            if sounding > 0.02:
                rows[beat, pitch % 12, 0] += sounding
                rows[beat, pitch % 12, 1] += start < beat + 0.15 < end
                rows[beat, pitch % 12, 2] += 0.5 * (start >= beat - 0.05)
    return rows


def strength(position: int, metre: int) -> int:
    """0 on the downbeat, 1 in the middle of the bar, and 2 elsewhere."""
    return 0 if position == 1 else 1 if position == middle_of_bar(metre) else 2


_ACCENT = np.array([1.0, 0.7, 0.3], np.float32)


def note_weights(rows: np.ndarray, strengths: np.ndarray | int) -> np.ndarray:
    """[..., pitch class]: long notes, and notes on strong beats, say most about the chord."""
    return 0.6 * rows[..., 0] + rows[..., 1] * _ACCENT[strengths, None]


def contexts(strengths: np.ndarray | int, genre: int) -> np.ndarray:
    values = np.eye(CONTEXT, dtype=np.float32)
    return values[strengths] + values[3 + genre]


def _pairs(rows: np.ndarray, strengths: np.ndarray | int) -> np.ndarray:
    return np.stack([rows[..., 0], rows[..., 1] * _ACCENT[strengths, None]], -1)


def live_features(last: np.ndarray, row: np.ndarray, beat_strength: int) -> np.ndarray:
    """The next beat's [pitch class, feature] from the last one's: nothing from the future."""
    pair, kept = _pairs(row, beat_strength), 3 * _RECENT
    bar = pair / 2 + last[:, kept : kept + 2] * (beat_strength != 0)
    means = last[:, kept + 2 :].reshape(12, -1, 2)
    means = means + (1 - _DECAYS[:, None]) * (3 * pair[:, None] - means) + 1e-12
    return np.concatenate([row, last[:, : kept - 3], bar, means.reshape(12, -1)], 1)


def whole_features(rows: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    """[beat, pitch class, feature], looking both ways."""
    count, beats = len(rows), np.arange(len(rows))
    padded = np.pad(rows, ((2, 2), (0, 0), (0, 0)))
    totals = np.pad(_pairs(rows, strengths).cumsum(0, dtype=float), ((1, 0), (0, 0), (0, 0)))

    def between(start: np.ndarray, end: np.ndarray, scale: float = 0) -> np.ndarray:
        sums = totals[end.clip(0, count)] - totals[start.clip(0, count)]
        return sums * scale if scale else 4 * sums / (sums[..., :1].sum(1, keepdims=True) + 1)

    def around(marks: np.ndarray, offsets: Sequence[int]) -> list[np.ndarray]:
        edges = np.concatenate([[0] * 3, np.flatnonzero(marks), [count] * 3])
        at = edges.searchsorted(beats, "right") - 1
        return [between(edges[at + offset], edges[at + offset + 1], 0.5) for offset in offsets]

    sounding = np.flatnonzero(rows[..., 0].any(1))
    final = np.eye(12)[rows[sounding[-1], :, 0].argmax()] if len(sounding) else np.zeros(12)
    parts = [
        *(padded[offset : offset + count] for offset in range(5)),
        *around(strengths < 2, (0,)),
        *around(strengths == 0, (-2, -1, 0, 1, 2)),
        *(between(beats - reach, beats + reach) for reach in (16, 48, 256)),
        np.broadcast_to(final[:, None], (count, 12, 1)),
    ]
    return np.concatenate(parts, -1, dtype=np.float32)
