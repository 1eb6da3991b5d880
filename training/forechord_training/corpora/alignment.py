"""Finds the chart that a take was played from, and lays it over the take's beats."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from forechord.theory.alphabet import LABELS, ROOT, TRANSPOSED, chroma
from forechord_training.corpora.tune import Tune

OUTSIDE = -1
_LEAD = 0.3  # of a beat: jazz players strike a chord ahead of it
_SHARPNESS = 5.0
_ROOT_IN_BASS = 0.45  # beside the match of the whole chord, which is at most 1
_SUBSTITUTED = 0.3  # the share of beats on which the player is not on the chart's chord
_JUMP = 22.0  # nats: a jump must be borne out by several bars
_OUTSIDE_FIT = 0.25  # nats a beat: a wrong chart, with jumps, fits about this well by chance


class Alignment(NamedTuple):
    places: np.ndarray  # the chart's beat for each of the take's, or OUTSIDE
    shifts: np.ndarray  # semitones from the chart's key
    score: float  # nats, over leaving the whole take outside
    jumps: int


def beat_profiles(notes: np.ndarray, beats: int) -> np.ndarray:
    """[beat, all notes or the bass, pitch class]: how much of each sounds."""
    edges = np.arange(beats)[:, None] - _LEAD
    ends = np.maximum(notes["end"], notes["start"] + 0.3)
    sounding = (np.minimum(ends, edges + 1) - np.maximum(notes["start"], edges)).clip(0)
    pitches, classes = notes["pitch"], np.eye(12)[notes["pitch"] % 12]
    in_harmony = np.interp(pitches, [66, 84], [1, 0.4])  # the top is mostly melody
    in_bass = np.where(notes["bass"], 1, np.interp(pitches, [45, 57], [1, 0]))
    harmony = np.sqrt(sounding * in_harmony @ classes)
    harmony -= harmony.mean(1, keepdims=True)
    harmony /= np.linalg.norm(harmony, axis=1, keepdims=True) + 0.3
    bass = sounding * in_bass @ classes
    return np.stack([harmony, bass / (bass.sum(1, keepdims=True) + 0.2)], 1)


@cache
def _templates() -> np.ndarray:
    """[label, all notes or the bass, pitch class]."""
    tones = chroma() - chroma().mean(1, keepdims=True)
    tones /= np.linalg.norm(tones, axis=1, keepdims=True) + 1e-9
    roots = np.eye(12)[ROOT] * chroma().max(1, keepdims=True)
    return np.stack([tones, _ROOT_IN_BASS * (roots - roots.mean(1, keepdims=True))], 1)


class ChartFinder:
    """Ranks every chart, in every key and from every starting beat, as if it went round exactly."""

    def __init__(self, charts: Sequence[Tune]) -> None:
        self._lengths = np.array([len(chart) for chart in charts])
        self._spectra = {
            length: np.conj(
                [
                    np.fft.rfft2(_templates()[charts[index].labels], axes=(0, 2))
                    for index in np.flatnonzero(self._lengths == length).tolist()
                ]
            )
            for length in np.unique(self._lengths).tolist()
        }

    def ranked(self, profiles: np.ndarray) -> np.ndarray:
        fits = np.zeros(len(self._lengths))
        for length, spectra in self._spectra.items():
            folded = np.zeros((length, *profiles.shape[1:]))
            np.add.at(folded, np.arange(len(profiles)) % length, profiles)
            products = (spectra * np.fft.rfft2(folded, axes=(0, 2))).sum(2)
            fits[self._lengths == length] = np.fft.irfft2(products, (length, 12)).max((1, 2))
        return np.argsort(-fits, kind="stable")


def chord_fits(profiles: np.ndarray) -> np.ndarray:
    """[beat, label]: the log odds of each chord, against one drawn at random."""
    odds = np.exp(_SHARPNESS * np.einsum("bkp,lkp->bl", profiles, _templates()))
    odds *= LABELS / odds.sum(1, keepdims=True)
    return np.log(_SUBSTITUTED + (1 - _SUBSTITUTED) * odds)


def align(fits: np.ndarray, chart: Tune) -> Alignment:
    """The best path round the chart, which may leave it, jump in it or change key, at a cost."""
    length, written = len(chart), TRANSPOSED[:, chart.labels].ravel()
    outside = len(written)  # the last state; the others are (shift, place)
    before = np.append(np.roll(np.arange(outside).reshape(12, length), 1, 1), outside)
    gains = np.pad(fits[:, written] - _OUTSIDE_FIT, ((0, 0), (0, 1)))
    totals, jumped, leaders = np.zeros(outside + 1), [], []
    for gain in gains:
        leaders.append(int(totals.argmax()))
        jump, carried = totals[leaders[-1]] - _JUMP, totals[before]
        jumped.append(carried < jump)
        totals = np.maximum(carried, jump) + gain
    path = [int(totals.argmax())]
    for beat in range(len(gains) - 1, 0, -1):
        path.append(leaders[beat] if jumped[beat][path[-1]] else before[path[-1]])
    states = np.array(path[::-1])
    places = np.where(states == outside, OUTSIDE, states % length)
    jumps = int((states[:-1] != before[states[1:]]).sum())
    return Alignment(places, states // length % 12, float(totals.max()), jumps)
