"""Follows the playing through the book: a beam over tune, key and place, beside "none of them".

Only a few hundred guesses are carried. When the playing changes chord, the index proposes
places that end the same way, and each is scored back over the recent beats as if it had been
carried all along.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from forechord.engine.book.book import TRIAD, Book
from forechord.engine.events import Match
from forechord.engine.outlook import REST, Observation
from forechord.errors import ForechordError
from forechord.theory.alphabet import HORIZON, LABELS, ROOT, TRANSPOSED

_BEAM = 400
_WINDOW = 24  # beats over which a new guess is scored
_FAITHFUL = 0.88  # the chance that a change is played as written
_SUBSTITUTED, _ANY_CHORD = 0.3, 0.01  # the share of misses that are musical; the chance of another
_CAUTION = 0.85  # many tunes share a turn of phrase, so the evidence counts for less than it seems
_LEAVE, _JUMP = (
    0.002,
    0.01,
)  # the chance, each beat, of leaving the chart; each bar, of a jump in it
_OPENS_AT_TOP, _OPENS_ELSEWHERE = 0.3, 0.03
_STARTS_AT_TOP, _STARTS_ELSEWHERE = 0.003, 0.0003
_SECOND_TIME = 0.3  # the chart's say, once the band has shown how it plays the passage
_NAMED = 0.5
_AHEAD = np.arange(1, HORIZON + 1)


class Guesses(NamedTuple):
    places: np.ndarray
    shifts: np.ndarray
    weights: np.ndarray  # what they leave of 1 belongs to no tune
    trust: np.ndarray  # how closely the band has kept to each
    ages: np.ndarray

    def take(self, chosen: np.ndarray) -> "Guesses":
        return Guesses(*(column[chosen] for column in self))


class PastBeat(NamedTuple):
    label: int
    played: bool
    melody: int
    chance: float  # of the chord, by the forecaster
    surprise: float = 1.0  # of the beat, by all guesses together, relative to the forecaster


def _fresh(places: np.ndarray, shifts: np.ndarray, weights: np.ndarray) -> Guesses:
    return Guesses(places, shifts, weights, np.full(len(places), 0.9), np.zeros(len(places), int))


_NONE = _fresh(np.zeros(0, int), np.zeros(0, int), np.zeros(0))


@cache
def _family() -> np.ndarray:
    """Which labels share a root and a triad."""
    return ((ROOT[:, None] == ROOT) & (TRIAD[:, None] == TRIAD)).astype(np.float32)


@cache
def _likeness() -> np.ndarray:
    return (0.9 * np.eye(LABELS) + 0.04 * _family()).astype(np.float32)


class Follower:
    def __init__(
        self,
        book: Book,
        guesses: Guesses = _NONE,
        history: tuple[PastBeat, ...] = (),
        beats: int = 0,
        deaf: int = 0,
    ) -> None:
        self._book, self._guesses, self._history, self._beats = book, guesses, history, beats
        self._deaf = deaf  # beats to go before a jump lands

    def after(self, seen: Observation, chance: float) -> "Follower":
        book, old = self._book, self._guesses
        beat = PastBeat(seen.label, seen.played and not self._deaf, seen.melody, max(chance, 0.003))
        history = (*self._history[-_WINDOW:], beat._replace(melody=REST) if self._deaf else beat)
        guesses = old._replace(places=book.moved(old.places, 1), weights=old.weights * (1 - _LEAVE))
        if seen.position == 1 and not self._deaf:
            guesses = self._with_jumps(guesses)
        odds, fresh, same = self._odds(guesses.places, guesses.shifts, history, 1)
        weights = guesses.weights * odds[:, 0]
        total = float(1 - guesses.weights.sum() + weights.sum())
        trust = guesses.trust + 0.12 * fresh[:, 0] * (same[:, 0] - guesses.trust)
        guesses = Guesses(guesses.places, guesses.shifts, weights / total, trust, guesses.ages + 1)
        history = (*history[:-1], history[-1]._replace(surprise=total))
        if not self._deaf:
            guesses = _merged(guesses, self._proposals(history))
        return Follower(book, guesses, history, self._beats + 1, max(self._deaf - 1, 0))

    def _with_jumps(self, guesses: Guesses) -> Guesses:
        """The best guess may go to any bar of its tune: a vamp, a tag, a skipped section."""
        if not len(guesses.weights) or guesses.weights.max() < 0.3:
            return guesses
        best = guesses.weights.argmax()
        bars = self._book.bars_of(self._book.tunes[guesses.places[best]])
        jumps = guesses.take(np.full(len(bars), best))
        # A vamp in the first chorus does not show how the band plays the rest.
        first_time = jumps.ages < self._book.lengths[self._book.tunes[bars]]
        ages = np.where(first_time, bars - bars[0], jumps.ages)
        jumps = jumps._replace(places=bars, weights=jumps.weights * _JUMP / len(bars), ages=ages)
        return _joined(guesses._replace(weights=guesses.weights * (1 - _JUMP)), jumps)

    def _odds(
        self, places: np.ndarray, shifts: np.ndarray, history: tuple[PastBeat, ...], count: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """[guess, beats ago]: how much better each guess explains a beat than the forecaster did,
        whether a chord changed on it, and whether the chord was the chart's."""
        book = self._book
        padded = (*history[: -count - 2 : -1], PastBeat(LABELS - 1, False, REST, 1))[: count + 1]
        labels, played, melody, chances, _ = map(np.array, zip(*padded))
        trail = book.moved(places[:, None], -np.arange(count + 1))
        written = TRANSPOSED[shifts[:, None], book.labels[trail]]
        same = written[:, :-1] == labels[:-1]
        fresh = ((written[:, :-1] != written[:, 1:]) | (labels[:-1] != labels[1:])) & played[:-1]
        # A wrong chord is one slip, however long it is held.
        faith = np.where(fresh, _FAITHFUL, np.where(same, 0.98, 0.1) * played[:-1])
        likeness = np.where(fresh, _likeness()[written[:, :-1], labels[:-1]], same)
        # A chord that misses the chart but suits the music points to another tune, not to a slip.
        slip = np.where(
            fresh, _SUBSTITUTED + (1 - _SUBSTITUTED) * np.minimum(_ANY_CHORD / chances[:-1], 1), 1
        )
        odds = (faith * likeness / chances[:-1] + (1 - faith) * slip) ** _CAUTION
        if (melody[:-1] != REST).any():
            pitches = book.pitches[trail[:, 1:]]
            hit = ((pitches + shifts[:, None]) % 12 == melody[:-1]) & (pitches != REST)
            sung = np.where(hit, np.where(melody[:-1] == melody[1:], 1.3, 4.0), 0.35)
            # Over played chords, a line that is not the tune is a solo, and tells nothing.
            sung = np.where(played[:-1], 0.8 + 0.2 * sung, sung)
            odds *= np.where(
                (melody[:-1] != REST) & book.with_melody[book.tunes[places], None], sung, 1
            )
        return odds, fresh, same

    def _proposals(self, history: tuple[PastBeat, ...]) -> Guesses:
        book, beat = self._book, history[-1]
        labels = np.array([past.label for past in history])
        found = []
        if beat.played:
            places = book.chord_index.places(ROOT[labels], TRIAD[labels])
            if self._beats < _WINDOW and (len(labels) < 2 or labels[-1] != labels[-2]):
                places = np.concatenate([places, book.moved(book.tops, self._beats)])
                places = places[TRIAD[book.labels[places]] == TRIAD[beat.label]]
            found.append((places, ROOT[beat.label] - ROOT[book.labels[places]]))
        if beat.melody != REST:
            melody = np.array([past.melody for past in history])
            places = book.melody_index.places(melody, melody == REST)
            found.append((book.moved(places, 1), beat.melody - book.pitches[places].astype(int)))
        if not any(len(places) for places, _ in found):
            return _NONE
        places, shifts = (np.concatenate(column) for column in zip(*found))
        shifts, count = shifts % 12, min(len(history), _WINDOW)
        odds, fresh, same = self._odds(places, shifts, history, count)
        surprise = np.array([past.surprise for past in history[: -count - 1 : -1]])
        opening = np.arange(count) == self._beats
        at_top = (
            book.moved(places[:, None], -np.arange(count)) == book.tops[book.tunes[places], None]
        )
        priors = np.where(
            at_top,
            np.where(opening, _OPENS_AT_TOP, _STARTS_AT_TOP) / len(book.tops),
            np.where(opening, _OPENS_ELSEWHERE, _STARTS_ELSEWHERE) / len(book.labels),
        )
        entries = (odds / surprise).cumprod(1) * priors / 12
        ages = entries.argmax(1)
        fresh &= np.arange(count) <= ages[:, None]
        trust = ((fresh & same).sum(1) + 3.6) / (fresh.sum(1) + 4)
        return Guesses(places, shifts, entries.max(1), trust, ages + 1)

    def blend(self, chances: np.ndarray) -> np.ndarray:
        book, guesses = self._book, self._guesses.take(self._guesses.weights > 2e-4)
        if not len(guesses.places):
            return chances
        written = book.labels[book.moved(guesses.places[:, None], _AHEAD)]
        cells = ((_AHEAD - 1) * LABELS + TRANSPOSED[guesses.shifts[:, None], written]).ravel()
        again = guesses.ages[:, None] + _AHEAD > book.lengths[book.tunes[guesses.places], None]
        say = (
            guesses.weights[:, None] * np.where(again, _SECOND_TIME, 1) * (self._deaf <= _AHEAD - 1)
        )
        trust = np.minimum(guesses.trust[:, None] ** 2 * 1.15, 0.99)
        exact, roughly = (
            np.bincount(cells, (say * share).ravel(), chances.size).reshape(chances.shape)
            for share in (trust, 0.6 * (1 - trust))
        )
        # Where the band colours chords its own way, the chart gives the family and recall the rest.
        within = chances * ((roughly / (chances @ _family() + 1e-9)) @ _family())
        mixed = exact + within
        return (mixed + (1 - mixed.sum(1, keepdims=True)) * chances).astype(np.float32)

    def match(self) -> Match | None:
        """The likeliest tune, once it is likelier than not."""
        book, (places, shifts, weights, _, _) = self._book, self._guesses
        if weights.sum() < _NAMED:
            return None
        best, tunes = weights.argmax(), book.tunes[places]
        confidence = min(float(weights[tunes == tunes[best]].sum()), 1.0)
        bar = int(book.bars_of(tunes[best]).searchsorted(places[best], "right"))
        shift = (int(shifts[best]) + 5) % 12 - 5
        return Match(book.titles[tunes[best]], shift, bar, confidence) if confidence > 0.2 else None

    def best_tune(self) -> tuple[int, int | None]:
        if not self.match():
            raise ForechordError("no tune is being followed; send /cue with a title first")
        best = self._guesses.weights.argmax()
        shift = int(self._guesses.shifts[best]) if self._beats else None
        return int(self._book.tunes[self._guesses.places[best]]), shift

    def sent_to(self, tune: int, bar: int, beats: int, shift: int | None = None) -> "Follower":
        """Told that `bar` of `tune` starts in so many beats; by default, as written."""
        bars = self._book.bars_of(tune)
        if bar > len(bars):
            raise ForechordError(f"{self._book.titles[tune]!r} has {len(bars)} bars, not {bar}")
        weights = np.where(np.arange(12) == (shift or 0), 0.98, 0.001)
        places = self._book.moved(np.full(12, bars[bar - 1]), -beats)
        return Follower(
            self._book, _fresh(places, np.arange(12), weights), (), self._beats, beats - 1
        )


def _joined(first: Guesses, second: Guesses) -> Guesses:
    return Guesses(*map(np.concatenate, zip(first, second)))


def _merged(carried: Guesses, proposed: Guesses) -> Guesses:
    """The best of both, one guess for each place and key, with weights that sum to under 1."""
    both = _joined(carried, proposed._replace(weights=0.999 * proposed.weights))
    order = np.argsort(-both.weights, kind="stable")[: 2 * _BEAM]
    _, first = np.unique(both.places[order] * 12 + both.shifts[order], return_index=True)
    kept = both.take(order[np.sort(first)[:_BEAM]])
    kept = kept.take(kept.weights > 1e-9)
    nowhere = max(1 - carried.weights.sum(), 1e-6)
    return kept._replace(weights=kept.weights / max(kept.weights.sum() + nowhere, 1))
