"""How much better a chart explains the latest beats than "no tune in the book" does."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from forechord.engine.book.book import TRIAD, Book
from forechord.engine.observation import REST, Observation
from forechord.theory.alphabet import LABELS, ROOT, TRANSPOSED, N
from forechord.theory.families import FAMILY, TRITONE

WINDOW = 40  # beats over which a new guess is scored
_LATELY, _A_SLIP = 16, 1.2  # beats; nats

# For a chord that is certain.
_FAITHFUL = 0.88  # the chance that a change is played as written
_FAITHFUL_IF_CUED = 0.6  # the player has said which tune it is, so a miss is only a substitution
_SUBSTITUTED, _ANY_CHORD = 0.3, 0.01  # the share of misses that are musical; the chance of another
_CAUTION = 0.85  # many tunes share a turn of phrase, so the evidence counts for less than it seems
_LEAST_EXPECTED = 0.003  # or one surprise would name a tune
_MOST_EXPECTED = 0.6  # recall soon knows the tune by heart, which is no reason to doubt the chart

# For a chord that is in doubt; chosen on real takes that the listener had not heard.
_MISHEARD = 0.15  # the share of beats whose evidence has nothing to do with the chart
_ECHO = 0.28  # neighbouring beats are read from the same notes, so each counts for this much
_RIVAL = 0.68  # how much of recall's own success a chart must better, or any like chart is named
_ECHO_IF_CUED = 0.2
_GOODWILL = 0.08  # nats a beat for a cued chart, which a bare line may seem to contradict
_HABIT = 0.98  # the decay of how common each chord has been
_NO_ODDS = np.zeros((2, 2, LABELS), np.float32)
_TRANSPOSED = TRANSPOSED.astype(np.int16)  # small numbers are quicker, by the ten thousand
_EVEN = np.full(LABELS, 1 / LABELS, np.float32)


@dataclass(frozen=True, slots=True)
class PastBeat:
    """Each table gives the log odds of the beat for each chord that a chart might have there."""

    label: int = N
    certain: bool = False
    played: bool = False
    melody: int = REST
    tables: np.ndarray = field(default_factory=lambda: _NO_ODDS)  # [cued, at a change, label]
    expected: np.ndarray = field(default_factory=lambda: _EVEN)  # by recall
    surprise: float = 0.0  # the log odds of the beat, by all guesses together


@dataclass(frozen=True, slots=True)
class Past:
    beats: tuple[PastBeat, ...] = ()  # the latest first
    common: np.ndarray = field(default_factory=lambda: _EVEN)  # how often each chord has come

    def after(self, seen: Observation, expected: np.ndarray) -> tuple["Past", "Past"]:
        """With this beat; and the news, which is what it has added to each beat's odds."""
        evidence, earlier = seen.evidence, self.beats[:WINDOW]
        if not (evidence and seen.played):
            beat = PastBeat(seen.label, melody=seen.melody)
            return Past((beat, *earlier), self.common), Past((beat, *earlier[:1]))
        common = _HABIT * self.common + (1 - _HABIT) * (evidence.chances + _EVEN) / 2
        if evidence.certain:
            tables = _certain_tables(evidence.label, expected.item(evidence.label))
        else:
            (tables,) = _doubtful_tables(evidence.chances[None], common, expected[None])
        beat = PastBeat(evidence.label, evidence.certain, True, seen.melody, tables, expected)
        reread = _reread(earlier, evidence.hindsight, common)
        news = [
            PastBeat(new.label, tables=new.tables - old.tables) for new, old in zip(reread, earlier)
        ]
        rest = earlier[len(reread) :]
        return Past((beat, *reread, *rest), common), Past((beat, *news, *rest[:1]))

    @property
    def is_explained(self) -> bool:
        """Whether the guesses have lately done as well as no tune at all, but for a slip."""
        return sum(beat.surprise for beat in self.beats[:_LATELY]) > -_A_SLIP

    def with_surprise(self, surprise: float) -> "Past":
        latest, *earlier = self.beats
        return Past((replace(latest, surprise=surprise), *earlier), self.common)


def _reread(
    beats: Sequence[PastBeat], hindsight: np.ndarray | None, common: np.ndarray
) -> list[PastBeat]:
    if hindsight is None or not beats:
        return []
    rows = hindsight[::-1][: len(beats)]
    tables = _doubtful_tables(rows, common, np.array([b.expected for b in beats[: len(rows)]]))
    return [
        replace(beat, label=label, tables=table) if beat.played and not beat.certain else beat
        for beat, label, table in zip(beats, rows.argmax(1).tolist(), tables)
    ]


@dataclass(frozen=True, slots=True)
class Fit:
    """Each is [guess, beats ago]."""

    trail: np.ndarray  # the places
    odds: np.ndarray  # as logarithms
    changes: np.ndarray  # a certain chord changed there, or should have
    same: np.ndarray  # the chord was the chart's


def fit(
    book: Book, places: np.ndarray, shifts: np.ndarray, past: Past, count: int, cued: int | None
) -> Fit:
    """Of the last `count` beats, for guesses that are now at these places."""
    beats = (*past.beats, PastBeat(-1))[: count + 1]
    labels = np.array([beat.label for beat in beats], np.int16)
    trail = book.moved(places[:, None], -np.arange(count + 1))
    written = _TRANSPOSED.take(LABELS * shifts[:, None] + book.labels.take(trail))
    changed = (written[:, :-1] != written[:, 1:]) | (labels[:-1] != labels[1:])
    tables = np.array([beat.tables for beat in beats[:-1]])
    rows = 4 * np.arange(count, dtype=np.int32) + changed
    if cued is not None:
        rows[book.tunes[places] == cued] += 2
    odds = tables.take(rows * LABELS + written[:, :-1])
    if any(beat.melody != REST for beat in beats[:-1]):
        has_melody = book.with_melody[book.tunes[places], None]
        pitches = book.pitches[trail[:, 1:]]
        odds += has_melody * _melody_odds(pitches, shifts, beats)
    certain = np.array([beat.certain for beat in beats[:-1]])
    return Fit(trail[:, :-1], odds, changed & certain, written[:, :-1] == labels[:-1])


def _melody_odds(
    pitches: np.ndarray, shifts: np.ndarray, beats: tuple[PastBeat, ...]
) -> np.ndarray:
    melody = np.array([beat.melody for beat in beats])
    hit = ((pitches + shifts[:, None]) % 12 == melody[:-1]) & (pitches != REST)
    is_held = melody[:-1] == melody[1:]
    odds = np.where(hit, np.where(is_held, 1.3, 4.0), 0.35)
    # Over played chords, a line that is not the tune is a solo, and tells nothing.
    odds = np.where([beat.played for beat in beats[:-1]], 0.8 + 0.2 * odds, odds)
    return np.log(odds) * (melody[:-1] != REST)


def _certain_tables(chord: int, expected: float) -> np.ndarray:
    same, chance = np.arange(LABELS) == chord, max(expected, _LEAST_EXPECTED)
    # A wrong chord is one slip, however long it is held.
    held = np.where(same, 0.98 / chance + 0.02, 0.9)
    # A chord that misses the chart but suits the music points to another tune, not to a slip.
    slip = _SUBSTITUTED + (1 - _SUBSTITUTED) * min(_ANY_CHORD / chance, 1)
    as_written = _likeness()[chord] / min(chance, _MOST_EXPECTED)
    # A beginner may play every chord of a cued chart as a plain triad.
    kept_to = np.maximum(as_written, same_triad()[chord])
    tables = [
        [held, _FAITHFUL * as_written + (1 - _FAITHFUL) * slip],
        [np.maximum(held, same_triad()[chord]), _FAITHFUL * kept_to + 1 - _FAITHFUL_IF_CUED],
    ]
    return _CAUTION * np.log(np.array(tables, np.float32))


def _doubtful_tables(chances: np.ndarray, common: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """For chances and expectations [beat, label]. Here a change counts like any other beat."""
    heard, usual = chances @ _kinship(), common @ _kinship()
    odds = np.log(_MISHEARD + (1 - _MISHEARD) * heard / usual)
    recalled = (odds * expected).sum(1, keepdims=True)
    found, cued = _ECHO * (odds - _RIVAL * recalled), _ECHO_IF_CUED * odds + _GOODWILL
    return np.stack([found, found, cued, cued], 1).reshape(-1, 2, 2, LABELS)


@cache
def same_triad() -> np.ndarray:
    """Which labels share a root and a triad."""
    return ((ROOT[:, None] == ROOT) & (TRIAD[:, None] == TRIAD)).astype(np.float32)


@cache
def _likeness() -> np.ndarray:
    """The chance of playing one chord where a chart has another."""
    return (0.9 * np.eye(LABELS) + 0.04 * same_triad() + 0.02 * TRITONE).astype(np.float32)


@cache
def _kinship() -> np.ndarray:
    """A listener tells root and third far better than the rest of a chord."""
    return (0.6 * np.eye(LABELS) + 0.4 * (FAMILY[:, None] == FAMILY)).astype(np.float32)
