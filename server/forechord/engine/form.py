"""Finds the length of the form, and the place in it, once most of a chorus has come round."""

import numpy as np

from forechord.engine.events import Form
from forechord.engine.frames import LONGEST_LAG, Frame, next_frame

_LAGS = np.arange(1, LONGEST_LAG + 1)
# More than a repeated A section, and more than the last A running into the first.
_NEEDED = np.maximum(0.72 * _LAGS, 40)
_MISS = 2.0


class FormFinder:
    def __init__(self) -> None:
        self.length = 0
        self._top = self._beats = 0
        self._frame = Frame()
        self._past = np.full((2, LONGEST_LAG), -99)  # label and move, by lag
        self._runs = np.zeros(LONGEST_LAG)
        self._began = np.zeros(LONGEST_LAG, int)

    def observe(self, label: int, position: int, metre: int) -> None:
        self._frame = next_frame(self._frame, label, position, metre)
        same = (self._past[0] == label) | (self._past[1] == self._frame.move)
        self._began[self._runs <= 0] = self._beats
        self._runs += np.where(same, 1, -_MISS)
        np.clip(self._runs, 0, _NEEDED + 24, out=self._runs)
        self._past[:, 1:] = self._past[:, :-1]
        self._past[:, 0] = label, self._frame.move
        self._beats += 1
        if self.length and self._runs[self.length - 1] < _NEEDED[self.length - 1] - 24:
            self.length = 0
        if not self.length and position == 1:
            found = np.flatnonzero((self._runs >= _NEEDED)[metre - 1 :: metre])
            length = metre * (int(found[0]) + 1) if len(found) else 0
            if length and len(set(self._past[0, :length].tolist())) > 1:
                self.length = length
                self._top = self._find_top(metre)

    def _find_top(self, metre: int) -> int:
        """Where the repetition began, at the nearest bar line; the first beat, if that is near."""
        began = int(self._began[self.length - 1]) - self.length
        if began <= 2 * metre:
            began = 0
        return began + (self._beats - 1 - began + metre // 2) % metre - metre // 2

    def ahead(self) -> Form:
        """The form, at the beat after the last one observed."""
        return Form(self.length, (self._beats - self._top) % self.length + 1 if self.length else 0)
