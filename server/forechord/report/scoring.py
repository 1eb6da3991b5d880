"""Splits a take into tunes, and scores each against what was then played."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from forechord.engine import events
from forechord.theory.alphabet import HORIZON

CALLED_AHEAD = 4  # the step that pictures show


class Accuracy(NamedTuple):
    """Percentages, or NaN where there was nothing to score."""

    overall: float
    at_changes: float
    by_step: list[float]


class Played(NamedTuple):
    title: str
    key: int | None
    beats: list[events.Settled]
    guessed: frozenset[int] = frozenset()  # beats whose chord the daemon supplied itself

    def accuracy(self, holding: bool = False) -> Accuracy:
        """Of the forecasts, or of simply holding the last chord."""
        labels = np.array([beat.label for beat in self.beats])
        forecasts = np.array([(b.label,) * HORIZON if holding else b.labels for b in self.beats])
        real = np.array([beat.beat not in self.guessed for beat in self.beats])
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
            judged = index >= CALLED_AHEAD and beat.beat not in self.guessed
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
    titles, keys, sources = Counter[str](), Counter[int](), dict[int, str]()
    for output in _then_reset(outputs):
        if isinstance(output, events.Settled):
            beats.append(output)
        elif isinstance(output, events.Heard):
            sources[output.beat] = output.source
        elif isinstance(output, events.Key):
            keys[output.key] += 1
        elif isinstance(output, events.Match) and output.title and output.confidence > 0.9:
            titles[output.title] += 1
        elif isinstance(output, events.Cleared) and output.cause is events.Cause.RESET:
            if any(beat.label for beat in beats):
                named = [title for title, count in titles.most_common(1) if 3 * count > len(beats)]
                guessed = frozenset(
                    b
                    for b, source in sources.items()
                    if source in ("expected", "unknown", "silence")
                )
                key = keys.most_common(1)[0][0] if keys else None
                tunes.append(
                    Played(named[0] if named else f"Tune {len(tunes) + 1}", key, beats, guessed)
                )
            beats, titles, keys, sources = [], Counter(), Counter(), {}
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
