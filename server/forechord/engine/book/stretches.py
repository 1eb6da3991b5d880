"""Where each tune's opening, chorus and ending lie in the book, and how one leads to the next."""

from collections.abc import Sequence

import numpy as np

from forechord.theory.layout import Layout


class Stretches:
    """Each array has a place for each tune."""

    def __init__(
        self, bar_places: np.ndarray, first_bars: np.ndarray, layouts: Sequence[Layout], size: int
    ) -> None:
        lines = np.concatenate([bar_places, [size]], dtype=np.int32)
        counts = [(layout.pickup, layout.intro, layout.ending, layout.cut) for layout in layouts]
        pickups, intros, endings, cuts = np.array(counts).T
        firsts, lasts = first_bars[:-1], first_bars[1:]
        self.starts, self.stops = lines[firsts], lines[lasts]
        self.tops, self.ends = lines[firsts + pickups + intros], lines[lasts - endings]
        self.lengths = self.ends - self.tops  # of the chorus
        self.first_time = self.ends - self.starts  # beats until anything comes again
        self._leaves = lines[lasts - endings - cuts] - self.tops
        self.forks = self.tops + self._leaves % self.lengths  # the ending may come in its stead
        self.openings = np.unique([self.starts, lines[firsts + pickups], self.tops])
        self.is_opening = np.zeros(size, bool)
        self.is_opening[self.openings] = True

    def moved(self, places: np.ndarray, tunes: np.ndarray, beats: np.ndarray | int) -> np.ndarray:
        """Whatever runs off either end of its own stretch is in the chorus."""
        tops, ends, reached = self.tops[tunes], self.ends[tunes], places + beats
        opening, ending = places < tops, places >= ends
        if not (opening.any() or ending.any()):
            into, lengths = reached - tops, self.lengths[tunes]
            # Division is slow, and few need it.
            return tops + np.remainder(
                into, lengths, out=into, where=(into < 0) | (into >= lengths)
            )
        low = np.where(opening, self.starts[tunes], np.where(ending, ends, tops))
        high = np.where(opening, tops, np.where(ending, self.stops[tunes], ends))
        into = np.where(reached < low, reached - low + ending * self._leaves[tunes], reached - high)
        inside = (low <= reached) & (reached < high)
        return np.where(inside, reached, tops + into % self.lengths[tunes])
