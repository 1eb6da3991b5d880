"""Splits a take into tunes, and scores each against what was then played."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from forechord.engine import events
from forechord.theory.alphabet import HORIZON

CALLED_AHEAD = 4  # the step that pictures show
# Nobody played these beats' chords: the daemon supplied them itself.
GUESSED = (events.HeardFrom.EXPECTED, events.HeardFrom.UNKNOWN, events.HeardFrom.SILENCE)
_SURE = 0.9  # confidence at which the book's title counts towards naming a tune


class Accuracy(NamedTuple):
    """Percentages, or NaN where there was nothing to score."""

    overall: float
    at_changes: float
    by_step: list[float]


class Played(NamedTuple):
    title: str
    key: int | None
    beats: list[events.Settled]

    def accuracy(self, holding: bool = False) -> Accuracy:
        """Of the forecasts, or of simply holding the last chord."""
        labels = np.array([beat.label for beat in self.beats])
        forecasts = np.array([(b.label,) * HORIZON if holding else b.labels for b in self.beats])
        real = np.array([beat.source not in GUESSED for beat in self.beats])
        changed = np.diff(labels, prepend=labels[0]) != 0
        hits = [
            (forecasts[:-step, step - 1] == labels[step:])[real[step:]]
            for step in range(1, HORIZON + 1)
        ]
        changes = [hit[changed[step:][real[step:]]] for step, hit in enumerate(hits, 1)]
        return Accuracy(_percent(*hits), _percent(*changes), [_percent(hit) for hit in hits])

    def bars(self) -> list[list[tuple[events.Settled, int | None]]]:
        """Each beat, with what had been called for it; None if there is nothing to judge."""
        bars: list[list[tuple[events.Settled, int | None]]] = []
        for index, beat in enumerate(self.beats):
            if beat.position == 1 or not bars:
                bars.append([])
            judged = index >= CALLED_AHEAD and beat.source not in GUESSED
            bars[-1].append(
                (
                    beat,
                    self.beats[index - CALLED_AHEAD].labels[CALLED_AHEAD - 1] if judged else None,
                )
            )
        return bars


def _percent(*parts: np.ndarray) -> float:
    hits = np.concatenate(parts)
    return 100 * float(hits.mean()) if len(hits) else float("nan")


def tunes_of(outputs: Iterable[events.Output]) -> list[Played]:
    """A reset ends a tune."""
    tunes: list[Played] = []
    beats: list[events.Settled] = []
    titles, keys = Counter[str](), Counter[int]()
    for output in _then_reset(outputs):
        if isinstance(output, events.Settled):
            beats.append(output)
        elif isinstance(output, events.Key):
            keys[output.key] += 1
        elif isinstance(output, events.Match) and output.title and output.confidence > _SURE:
            titles[output.title] += 1
        elif isinstance(output, events.Cleared) and output.cause is events.Cause.RESET:
            if any(beat.label and beat.source not in GUESSED for beat in beats):
                named = (title for title, count in titles.most_common(1) if 3 * count > len(beats))
                key = max(keys, key=keys.__getitem__, default=None)
                tunes.append(Played(next(named, f"Tune {len(tunes) + 1}"), key, beats))
            beats, titles, keys = [], Counter(), Counter()
    return tunes


def _then_reset(outputs: Iterable[events.Output]) -> Iterable[events.Output]:
    yield from outputs
    yield events.Cleared(events.Cause.RESET)


def table(tune: Played) -> list[list[str]]:
    rows = [["", "Overall", "At changes", *(f"+{step}" for step in range(1, HORIZON + 1))]]
    for name, holding in (("Forecast", False), ("Holding the chord", True)):
        overall, changes, steps = tune.accuracy(holding)
        rows.append(
            [name, *("-" if np.isnan(x) else f"{x:.0f}%" for x in (overall, changes, *steps))]
        )
    return rows
