"""Every chart laid end to end. A *place* is an index into that: one beat of one tune."""

import difflib
import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from forechord.engine.book.index import Index
from forechord.engine.outlook import REST
from forechord.errors import ForechordError, quoted
from forechord.theory.alphabet import QUALITY, ROOT, reduction
from forechord.theory.score import Chart, beat_pitches

# The index knows chords by root and triad, since charts and bands differ over sevenths.
TRIAD = np.minimum(QUALITY[reduction(25)], 2).astype(np.int8)


def _plain(title: str) -> str:
    return re.sub(r"\W+", "", unicodedata.normalize("NFKD", title).casefold()) or title


class Book:
    def __init__(self, charts: Sequence[Chart], set_list: Sequence[str] = ()) -> None:
        self.titles = [chart.title for chart in charts]
        bars = list(chain.from_iterable(chart.bars for chart in charts))
        bar_lengths = np.fromiter(map(len, bars), np.int32)
        self.labels = np.fromiter(chain.from_iterable(bars), np.uint8)
        self.bar_places = (bar_lengths.cumsum() - bar_lengths).astype(np.int32)
        self.first_bars = np.cumsum([0, *(len(chart.bars) for chart in charts)])
        self.tops = self.bar_places[self.first_bars[:-1]]
        self.lengths = np.diff(self.tops, append=len(self.labels)).astype(np.int32)
        self.tunes = np.repeat(np.arange(len(charts), dtype=np.int32), self.lengths)
        self.pitches = np.full(len(self.labels), REST, np.int8)
        for chart, top, length in zip(charts, self.tops, self.lengths):
            if chart.melody:
                self.pitches[top : top + length] = beat_pitches(chart.melody, int(length))
        self.with_melody = np.array([bool(chart.melody) for chart in charts])
        self.chord_index = Index(ROOT.astype(np.int8)[self.labels], TRIAD[self.labels], 2)
        self.melody_index = Index(self.pitches, self.pitches == REST, 3)
        # What `next` and `previous` step through: the set list, and then the book in order.
        self.entries = list(range(len(charts)))
        self._set_length = len(charts)
        if set_list:
            self.entries = [self.entries[self.find(title)] for title in set_list] + self.entries
            self._set_length = len(set_list)

    @cached_property
    def _names(self) -> list[str]:
        return [_plain(title) for title in self.titles]

    def moved(self, places: np.ndarray, beats: np.ndarray | int) -> np.ndarray:
        """Places some beats on, round each tune's form."""
        tunes = self.tunes[places]
        tops = self.tops[tunes]
        return tops + (places - tops + beats) % self.lengths[tunes]

    def bars_of(self, tune: int) -> np.ndarray:
        return self.bar_places[self.first_bars[tune] : self.first_bars[tune + 1]]

    def find(self, title: str) -> int:
        """The entry with this title, or the only one whose title contains it."""
        wanted, names = _plain(title), [self._names[tune] for tune in self.entries]
        if wanted in names:
            return names.index(wanted)
        found = {name: entry for entry, name in reversed(list(enumerate(names))) if wanted in name}
        if len(found) == 1:
            return next(iter(found.values()))
        near = list(found)[:3] or difflib.get_close_matches(wanted[:60], names[:3000], 1, 0.8)
        options = ", ".join(repr(self.titles[self.entries[names.index(name)]]) for name in near)
        cause = "more than one tune is" if found else "no tune in the book is"
        raise ForechordError(
            f"{cause} called {quoted(title)}" + (f"; try {options}" if near else "")
        )

    def neighbour(self, entry: int, step: int) -> int:
        entry = -1 if entry >= self._set_length else entry
        if not 0 <= entry + step < self._set_length:
            raise ForechordError(f"there is no {'next' if step > 0 else 'earlier'} tune in the set")
        return entry + step
