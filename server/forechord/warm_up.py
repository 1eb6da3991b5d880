"""Runs the code of a beat just before the beat, on an engine that nobody hears.

After a fifth of a second asleep, the processor's caches have lost that code, and fetching it again
takes several times as long as running it.
"""

from typing import Any

import numpy as np

from forechord.assembly import Parts
from forechord.engine.events import Beat
from forechord.engine.forecasters import Step
from forechord.engine.settings import Settings
from forechord.theory.alphabet import HORIZON, LABELS

_BEAT = Beat(label=1)
_BARE_BEAT = Beat()
_PERIOD = 0.5  # seconds; any would do


class _NoForecaster:
    """The network is not run on a beat whose answer is ready, so it needs no warming."""

    blank: Any = None
    _step = Step(None, np.full((HORIZON, LABELS), 1 / LABELS, np.float32))

    def step(self, state: Any, label: int, position: int, metre: int) -> Step:
        return self._step


class WarmUp:
    def __init__(self, parts: Parts) -> None:
        bare = parts._replace(forecaster=_NoForecaster(), book=None)
        self._engine, self._time = bare.engine(Settings(), lambda _: None), 0.0
        self._idle = bare.engine(Settings(), lambda _: None)

    def run(self) -> None:
        self._time += _PERIOD
        self._engine.handle(_BEAT, self._time)
        # The bookkeeping of a chord sweeps the caches, so a beat with none comes last.
        self._time += _PERIOD
        self._idle.handle(_BARE_BEAT, self._time)
