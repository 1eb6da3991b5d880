"""Follows the playing through the book: a beam over tune, key and place, beside "none of them".

Only a few hundred guesses are carried, and the index proposes new ones as the chords change. So
the cost of a beat hardly grows with the book.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from forechord.engine.book.book import Book
from forechord.engine.book.guesses import NO_GUESSES, Guesses
from forechord.engine.book.odds import Past, fit, same_triad
from forechord.engine.book.proposals import proposals
from forechord.engine.events import Match
from forechord.engine.observation import REST, Observation
from forechord.errors import ForechordError
from forechord.theory.alphabet import HORIZON, LABELS, TRANSPOSED

# The chance, each beat, that the band leaves the chart for no tune in the book.
_LEAVE, _LEAVE_IF_CUED = 0.002, 0.00001
_JUMP = 0.01  # the chance, each bar, of a jump in the chart
_NEW_KEY = 0.005  # the chance that a chorus starts in another key
_LAST_TIME = 0.05  # the chance that a chorus is the last, and leads to the ending
# The chances that a cued tune starts at its chorus, with no intro, and with its pickup's whole bar.
_NO_INTRO, _WHOLE_PICKUP = 0.05, 0.005
_LATE_START = 0.3  # the chance that a cued tune starts with its first chord, after empty bars
_TRUST_RATE = 0.12  # how far each certain change moves the trust in a guess
_BENEFIT_OF_DOUBT = 0.055  # voicings say little against the colour of a chart's chords
_LEAST_TRUST_IF_CUED = 0.92
# Once the band has shown how it plays a passage, recall overrules the chart unless it gives the
# chart's chord this share of its favourite's chance. The last is for the beat being heard.
_OVERRULED_IF_CERTAIN, _OVERRULED_IF_CUED, _OVERRULED_IN_DOUBT = 0.2, 0.04, 0.01
_OVERRULED_NOW = 0.05
_FOLLOWED = 0.5  # the weight at which guesses are acted on
_FAVOURITE = 0.2  # the least of it that one tune must have, to be reported
# Many tunes that are not in the book open like one that is. They count for so many times the
# guesses' other doubt, and half of them drop out in so many beats.
_LOOK_ALIKES, _LOOK_ALIKE_BEATS = 80, 16
_STEPS = np.arange(HORIZON + 1)
NO_TUNE = "no tune is being followed; send /cue with a title first"


@dataclass(frozen=True, slots=True)
class Follower:
    book: Book
    guesses: Guesses = NO_GUESSES
    past: Past = field(default_factory=Past)
    beats: int = 0
    early: int = 0  # beats until a jump lands; the guesses wait where it will
    cued: int | None = None  # the tune that the player has named
    awaited: bool = False  # nothing has been heard since it was cued

    @property
    def sure(self) -> float:
        if self.cued is None:
            return 0
        return min(self.guesses.weights[self._is_cued(self.guesses)].sum(), 1)

    def _is_cued(self, guesses: Guesses) -> np.ndarray:
        if self.cued is None:
            return np.zeros(len(guesses), bool)
        return self.book.tunes[guesses.places] == self.cued

    def after(self, seen: Observation, expected: np.ndarray) -> "Follower":
        guesses = replace(
            self.guesses,
            places=self.book.moved(self.guesses.places, 0 if self.early else 1),
            ages=self.guesses.ages + 1,
        )
        if self.early > 1:
            seen = replace(seen, evidence=None, melody=REST)
        elif seen.evidence and seen.evidence.bare and self.sure > _FOLLOWED:
            # A blues scale alone would pass for the relative major.
            seen = replace(seen, evidence=None)
        past, news = self.past.after(seen, expected)
        if not seen.silent:
            guesses, surprise = self._weighed(self._strayed(guesses, seen), news)
            past = past.with_surprise(surprise)
            proposed = proposals(self.book, past, self.beats, self.cued)
            if self.sure > _FOLLOWED and past.is_explained:
                # Another chart of the cued tune may fit better, but is not the one asked for.
                guesses, proposed = (x.take(self._is_cued(x)) for x in (guesses, proposed))
            guesses = guesses.merged(proposed)
        awaited, early = self.awaited and seen.silent, max(self.early - 1, 0)
        return Follower(self.book, guesses, past, self.beats + 1, early, self.cued, awaited)

    def _strayed(self, guesses: Guesses, seen: Observation) -> Guesses:
        """With the ways in which the band may have left its place since the last beat."""
        guesses = guesses.scaled(1 - np.where(self._is_cued(guesses), _LEAVE_IF_CUED, _LEAVE))
        if self.awaited and self.beats and self.cued is not None:
            # Those bars may have been a count-in. A chord on the last beat of one is a pickup.
            place = -1 if seen.position == seen.metre else seen.position - 1
            bar_one = self.book.bars_of(self.cued)[self.book.layouts[self.cued].index_of(1)]
            top = self.book.moved(np.full(len(guesses), bar_one), place)
            late = replace(guesses, places=top, ages=0 * guesses.ages)
            return guesses.scaled(1 - _LATE_START).joined(late.scaled(_LATE_START))
        if seen.position != 1 or not len(guesses) or guesses.weights.max() < 0.3:
            return guesses
        return self._with_ending(guesses).scaled(1 - _JUMP).joined(self._jumps(guesses))

    def _with_ending(self, guesses: Guesses) -> Guesses:
        best, stretches = guesses.weights.argmax(), self.book.stretches
        tune = self.book.tunes[guesses.places[best]]
        if not self.book.layouts[tune].ending or guesses.places[best] != stretches.forks[tune]:
            return guesses
        ending = replace(guesses.take(np.array([best])), places=stretches.ends[[tune]])
        stays = np.where(np.arange(len(guesses)) == best, 1 - _LAST_TIME, 1)
        return guesses.scaled(stays).joined(ending.scaled(_LAST_TIME))

    def _jumps(self, guesses: Guesses) -> Guesses:
        """The best guess may go to any bar of its tune, for a vamp or a tag, or to a new key."""
        best = guesses.weights.argmax()
        tune = self.book.tunes[guesses.places[best]]
        bars = self.book.bars_of(tune)
        jumps = guesses.take(np.full(len(bars), best)).scaled(_JUMP / len(bars))
        # A vamp in the first chorus does not show how the band plays the rest.
        first_time = jumps.ages <= self.book.stretches.first_time[tune]
        ages = np.where(first_time, bars - bars[0] + 1, jumps.ages)
        jumps = replace(jumps, places=bars, ages=ages)
        if guesses.places[best] != self.book.stretches.tops[tune]:
            return jumps
        moved = guesses.take(np.full(11, best)).scaled(_NEW_KEY / 11)
        moved = replace(moved, shifts=(moved.shifts + np.arange(1, 12)) % 12)
        return jumps.scaled(1 - _NEW_KEY / _JUMP).joined(moved)

    def _weighed(self, guesses: Guesses, news: Past) -> tuple[Guesses, float]:
        """By the latest beat; and its log odds, by all of them together."""
        count = max(len(news.beats) - 1, 1)
        found = fit(self.book, guesses.places, guesses.shifts, news, count, self.cued)
        weights = guesses.weights * np.exp(found.odds.sum(1, dtype=float))
        total = float(max(1 - guesses.weights.sum(), 0) + weights.sum())
        kept_to = found.changes[:, 0] * (found.same[:, 0] - guesses.trust)
        trust = guesses.trust + _TRUST_RATE * kept_to
        return replace(guesses, weights=weights / total, trust=trust), float(np.log(total))

    def blend(self, chances: np.ndarray, doubt: float) -> np.ndarray:
        book, guesses = self.book, self.guesses.take(self.guesses.weights > 2e-4)
        if not len(guesses):
            return chances
        ahead = book.labels[book.moved(guesses.places[:, None], _STEPS - self.early)]
        written = TRANSPOSED[guesses.shifts[:, None], ahead]

        tunes, stretches = book.tunes[guesses.places, None], book.stretches
        # Until the first turn has been played, recall cannot know where the tune goes back to.
        again = (guesses.ages[:, None] > stretches.first_time[tunes]).repeat(len(_STEPS), 1)
        again &= guesses.places[:, None] < stretches.ends[tunes]  # an ending is new ground
        is_cued = self._is_cued(guesses)
        if_certain = np.where(is_cued, _OVERRULED_IF_CUED, _OVERRULED_IF_CERTAIN)[:, None]
        against = again * if_certain ** (1 - doubt) * _OVERRULED_IN_DOUBT**doubt
        against[:, 0] = _OVERRULED_NOW
        recalled = chances[_STEPS, written] + 0.002
        kept = recalled / (recalled + against * (chances.max(1) - recalled).clip(0))
        say = guesses.weights[:, None] * kept * (self.early <= _STEPS)

        trust = np.maximum(guesses.trust, is_cued * _LEAST_TRUST_IF_CUED)
        trust = np.minimum(trust[:, None] ** 2 * 1.15 + _BENEFIT_OF_DOUBT * doubt, 0.99)
        cells = (_STEPS * LABELS + written).ravel()
        exact, roughly = (
            np.bincount(cells, (say * share).ravel(), chances.size).reshape(chances.shape)
            for share in (trust, 0.6 * (1 - trust))
        )
        roughly = roughly.astype(np.float32)  # or the table is widened for each product
        # Where the band colours chords its own way, the chart gives the triad and recall the rest.
        within = chances * ((roughly / (chances @ same_triad() + 1e-9)) @ same_triad())
        mixed = exact + within
        return (mixed + (1 - mixed.sum(1, keepdims=True)) * chances).astype(np.float32)

    def match(self) -> Match | None:
        """The likeliest tune, once it is likelier than not."""
        book, guesses = self.book, self.guesses
        if guesses.weights.sum() < _FOLLOWED:
            return None
        best, tunes = guesses.weights.argmax(), book.tunes[guesses.places]
        weight = float(guesses.weights[tunes == tunes[best]].sum())
        if weight <= _FAVOURITE:
            return None
        confidence = min(weight / (1 + self._look_alikes(best)), 1.0)
        (place,) = book.moved(guesses.places[[best]], -self.early)
        index = int(book.bars_of(tunes[best]).searchsorted(place, "right")) - 1
        bar = book.layouts[tunes[best]].number(index)
        shift = (int(guesses.shifts[best]) + 5) % 12 - 5
        return Match(book.titles[tunes[best]], shift, bar, confidence)

    def _look_alikes(self, best: np.intp) -> float:
        """Their weight. They would forecast as the guess does, so only its name is in doubt."""
        guesses = self.guesses
        if self._is_cued(guesses)[best]:
            return 0
        left = _LOOK_ALIKES * 0.5 ** (guesses.ages[best] / _LOOK_ALIKE_BEATS)
        return float(left * max(1 - guesses.weights.sum(), 0))

    def to_top(self) -> int | None:
        """Beats until its chorus next begins, if it is sure enough of its place."""
        guesses, stretches = self.guesses, self.book.stretches
        if not len(guesses) or self.early or guesses.weights.max() < _FOLLOWED:
            return None
        place = guesses.places[guesses.weights.argmax()]
        tune = self.book.tunes[place]
        edges = (stretches.tops[tune], stretches.ends[tune], stretches.stops[tune])
        return int(next(edge for edge in edges if edge > place) - place)

    def best_tune(self) -> tuple[int, int | None]:
        if not self.match():
            raise ForechordError(NO_TUNE)
        best = self.guesses.weights.argmax()
        shift = int(self.guesses.shifts[best]) if self.beats and not self.awaited else None
        return int(self.book.tunes[self.guesses.places[best]]), shift

    def sent_to(self, tune: int, bar: int, beats: int, shift: int | None = None) -> "Follower":
        """Told that `bar` of `tune` starts in so many beats; by default, as written."""
        bars, layout = self.book.bars_of(tune), self.book.layouts[tune]
        if not 0 <= layout.index_of(bar) < len(bars):
            first, last = layout.number(0), layout.number(len(bars) - 1)
            raise ForechordError(
                f"{self.book.titles[tune]!r} has bars {first} to {last}, not {bar}"
            )
        starts = {layout.index_of(bar): 1.0}
        if bar == 1 and not self.beats:
            starts = {0: _WHOLE_PICKUP, layout.top: _NO_INTRO} | starts
        shares = np.array(list(starts.values())) / sum(starts.values())
        keys = np.where(np.arange(12) == (shift or 0), 0.9889, 0.001)
        places = bars[list(starts)].repeat(12)
        shifts = np.tile(np.arange(12), len(starts))
        guesses = Guesses.fresh(places, shifts, np.outer(shares, keys).ravel())
        awaited = bar == 1 and (self.awaited or not self.beats)
        return Follower(self.book, guesses, Past(), self.beats, beats, tune, awaited)
