"""New guesses: places that end as the playing does, scored as if carried all along."""

import numpy as np

from forechord.engine.book.book import TRIAD, Book
from forechord.engine.book.guesses import NO_GUESSES, Guesses
from forechord.engine.book.index import MOST_PLACES
from forechord.engine.book.odds import WINDOW, Past, fit
from forechord.engine.observation import REST
from forechord.theory.alphabet import ROOT

# The chance that the first beat is in a tune of the book, and that any later beat starts one.
_OPENS_AT_TOP, _OPENS_ELSEWHERE = 0.3, 0.03
_STARTS_AT_TOP, _STARTS_ELSEWHERE = 0.003, 0.0003
_OPENING = 24  # beats in which every tune's top is tried
_CERTAIN_WINDOW = 24  # certain chords tell tunes apart sooner
_SETTLED = 2  # beats after which a doubtful chord's name seldom changes


def proposals(book: Book, past: Past, beats: int, cued: int | None) -> Guesses:
    """`beats` came before the latest of `past`."""
    places, shifts = _matching(book, past, beats)
    if not len(places):
        return NO_GUESSES
    count = min(len(past.beats), _CERTAIN_WINDOW if past.beats[0].certain else WINDOW)
    found, ago = fit(book, places, shifts, past, count, cued), np.arange(count)
    surprise = np.array([beat.surprise for beat in past.beats[:count]])
    at_top = book.stretches.is_opening[found.trail]
    priors = np.where(
        at_top,
        np.log(np.where(ago == beats, _OPENS_AT_TOP, _STARTS_AT_TOP) / len(book.titles) / 12),
        np.log(np.where(ago == beats, _OPENS_ELSEWHERE, _STARTS_ELSEWHERE) / len(book.labels) / 12),
    )
    entries = (found.odds - surprise).cumsum(1) + priors
    ages = entries.argmax(1)
    changes = found.changes & (ago <= ages[:, None])
    trust = ((changes & found.same).sum(1) + 3.6) / (changes.sum(1) + 4)
    return Guesses(places, shifts, np.exp(entries.max(1)), trust, ages + 1)


def _matching(book: Book, past: Past, beats: int) -> tuple[np.ndarray, np.ndarray]:
    """Places, and their shifts."""
    latest, all_places, all_shifts = past.beats[0], [NO_GUESSES.places], [NO_GUESSES.shifts]
    delay = 0 if latest.certain else _SETTLED
    if latest.played and len(past.beats) > delay:
        labels = np.array([beat.label for beat in reversed(past.beats[delay:])])
        places, chord = book.chord_index.places(ROOT[labels], TRIAD[labels]), labels[-1]
        if beats < _OPENING and (len(labels) == 1 or chord != labels[-2]):
            places = np.concatenate([places, _from_the_top(book, labels, beats - delay)])
        all_places.append(book.moved(places, delay))
        all_shifts.append(ROOT[chord] - ROOT[book.labels[places]])
    if latest.melody != REST:
        melody = np.array([beat.melody for beat in reversed(past.beats)])
        places = book.melody_index.places(melody, melody == REST)
        all_places.append(book.moved(places, 1))
        all_shifts.append(latest.melody - book.pitches[places].astype(int))
    return np.concatenate(all_places), np.concatenate(all_shifts) % 12


def _from_the_top(book: Book, labels: np.ndarray, beats: int) -> np.ndarray:
    """The places that many beats into a tune that have the latest kind of chord. A large book has
    too many to score, and so they must agree on earlier beats too."""
    places = book.moved(book.stretches.openings, beats)
    places = places[TRIAD[book.labels[places]] == TRIAD[labels[-1]]]
    for ago in range(1, min(beats + 1, len(labels))):
        if len(places) <= MOST_PLACES:
            break
        now, then = book.labels[places], book.labels[book.moved(places, -ago)]
        same_move = (ROOT[now] - ROOT[then] - ROOT[labels[-1]] + ROOT[labels[-1 - ago]]) % 12 == 0
        places = places[same_move & (TRIAD[then] == TRIAD[labels[-1 - ago]])]
    return places[:MOST_PLACES]
