"""What the daemon reports beside the forecast: key, form, and the tune from the book."""

from collections.abc import Callable

import numpy as np

from forechord.engine.events import Key, Match, Output
from forechord.engine.form import FormFinder

_KEY_MEMORY = 0.7
_NO_MATCH = Match("", 0, 0, 0.0)


class Insights:
    def __init__(self, emit: Callable[[Output], None]) -> None:
        self._emit = emit
        self.form = FormFinder()
        self._keys: np.ndarray | None = None
        self._had_form = self._had_match = False

    def report(self, keys: np.ndarray | None, match: Match | None) -> None:
        if keys is not None:
            old = keys if self._keys is None else self._keys
            self._keys = keys + _KEY_MEMORY * (old - keys)
            key = int(self._keys.argmax())
            self._emit(Key(key, self._keys.item(key)))
        if self.form.length or self._had_form:
            self._emit(self.form.ahead())
        if match or self._had_match:
            self._emit(match or _NO_MATCH)
        self._had_form, self._had_match = self.form.length > 0, match is not None
