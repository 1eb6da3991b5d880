"""A take's beats, with what was played on each, cut at every reset and cue."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import chain
from typing import NamedTuple

import numpy as np

from forechord.engine import events
from forechord.engine.events import HeardFrom, Settled
from forechord.engine.grid import Pulse
from forechord.engine.listening.beat_notes import EARLY, PUSHED
from forechord.engine.listening.span import PUSH
from forechord.engine.notes import Part, PlayedNote
from forechord.report.chorus import GUESSED, evidence_of
from forechord.theory.alphabet import LABELS

_RINGS = 0.3  # of a beat: a note that lasts this far into it is sounding on it
_NO_EVIDENCE = np.zeros(LABELS, np.float32)


class Sound(Enum):
    CHORD = auto()
    MELODY = auto()  # with no chords under it
    UNREADABLE = auto()  # a chord symbol that could not be read
    FERMATA = auto()
    SILENCE = auto()


class Symbol(NamedTuple):
    """A chord that was typed, or sent by a host."""

    time: float
    label: int


class Context(NamedTuple):
    """What the engine said of a beat while it lasted."""

    clock: str = ""  # the name of the one in charge
    metre: int = 0  # 0 if it did not say
    is_first: bool = False  # since a reset
    restarted: bool = False  # the clock had stopped, or the tune began again
    key: int | None = None
    title: str | None = None  # if the book was sure of it


class Beat(NamedTuple):
    settled: Settled
    context: Context
    sound: Sound
    evidence: np.ndarray  # [label], with hindsight; zeros if no chord was played
    struck: bool  # there was a new note or a new chord, and not just the last one ringing on
    restated: bool  # a chord symbol came, though perhaps the same one again

    @property
    def notes(self) -> list[PlayedNote]:
        return _pitched(self.settled)

    @property
    def is_typed(self) -> bool:
        return self.settled.source is HeardFrom.SYMBOL

    @property
    def is_certain(self) -> bool:
        """Whether its chord was typed, or played so plainly that it needs no network."""
        return bool(self.evidence.max() == 1)

    @property
    def is_sounding(self) -> bool:
        rung = self.settled.time + _RINGS * self.settled.period
        return self.is_typed or any(note.ended > rung for note in self.notes)

    def silenced(self) -> "Beat":
        return self._replace(sound=Sound.SILENCE, evidence=_NO_EVIDENCE)


def symbols_in(inputs: Iterable[tuple[float, events.Input]]) -> list[Symbol]:
    """The outputs cannot tell a symbol that was unreadable from one that never came."""
    return sorted(
        (
            Symbol(time, event.label)
            for time, event in inputs
            if isinstance(event, events.Beat | events.ChordChange) and event.label is not None
        ),
        key=lambda symbol: symbol.time,
    )


def tunes_of(outputs: Iterable[events.Output], symbols: Sequence[Symbol] = ()) -> list[list[Beat]]:
    """A reset ends a tune. One with no chords does not count."""
    return [
        list(_beats(settled, contexts, symbols))
        for settled, contexts in _between_resets(outputs)
        if any(beat.label and beat.source not in GUESSED for beat in settled)
    ]


def key_of(beats: Iterable[Beat]) -> int | None:
    keys = Counter(beat.context.key for beat in beats if beat.context.key is not None)
    return max(keys, key=keys.__getitem__, default=None)


def _between_resets(
    outputs: Iterable[events.Output],
) -> Iterator[tuple[list[Settled], list[Context]]]:
    settled, contexts = list[Settled](), list[Context]()
    pulses: dict[int, Context] = {}  # by beat, since the next pulse comes before a beat is settled
    clock, stopped, key, title = "", False, None, None
    for output in chain(outputs, [events.Cleared(events.Cause.RESET)]):
        match output:
            case events.Status(events.State.PLAYING, detail):
                clock = detail.removesuffix(" clock")
            case events.Cleared(events.Cause.STOP):
                stopped = True
            case Pulse() if not output.counting_in:
                restarted, stopped = stopped or output.from_top, False
                pulses[output.beat] = Context(metre=output.metre, restarted=restarted)
            case events.Key():
                key = output.key
            case events.Match():
                title = output.title if output.is_named else None
            case Settled():
                context = pulses.pop(output.beat, Context())
                context = context._replace(clock=clock, is_first=not settled, key=key, title=title)
                settled.append(output)
                contexts.append(context)
                key = None
            case events.Cleared(events.Cause.RESET):
                yield settled, contexts
                settled, contexts, pulses, key, title = [], [], {}, None, None


def _beats(
    settled: Sequence[Settled], contexts: Sequence[Context], symbols: Sequence[Symbol]
) -> Iterator[Beat]:
    def sent_by(time: float) -> int:
        return bisect_right(symbols, time, key=lambda symbol: symbol.time)

    evidence = evidence_of(settled)
    sent, symbol = sent_by(settled[0].time + PUSHED * settled[0].period), events.SILENCE
    for beat, context in zip(settled, contexts):
        sent_before, symbol_before = sent, symbol
        sent = sent_by(beat.time + PUSH * beat.period)
        if beat.source is HeardFrom.SYMBOL:
            symbol = beat.label
        elif beat.source is HeardFrom.KEYS:
            symbol = events.SILENCE
        elif sent > sent_before:
            symbol = symbols[sent - 1].label
        new_symbol = symbol not in (symbol_before, events.SILENCE)
        struck = new_symbol or any(_strikes(note, beat) for note in _pitched(beat))
        sound = _sound(beat, symbol)
        heard = evidence.get(id(beat)) if sound in (Sound.CHORD, Sound.MELODY) else None
        heard = _NO_EVIDENCE if heard is None else heard
        yield Beat(beat, context, sound, heard, struck, sent > sent_before)


def _pitched(beat: Settled) -> list[PlayedNote]:
    return [note for note in beat.notes if note.part is not Part.DRUMS]


def _strikes(note: PlayedNote, beat: Settled) -> bool:
    onset, lifted = ((time - beat.time) / beat.period for time in (note.onset, note.lifted))
    return -EARLY <= onset < 1 - EARLY or (PUSHED < onset < 0 and lifted > _RINGS)


def _sound(beat: Settled, symbol: int) -> Sound:
    if beat.source is HeardFrom.HOLD:
        return Sound.FERMATA
    if beat.source in (HeardFrom.SYMBOL, HeardFrom.KEYS):
        return Sound.CHORD
    if beat.source is HeardFrom.UNKNOWN or symbol == events.UNKNOWN:
        return Sound.UNREADABLE
    has_tune = beat.source is HeardFrom.MELODY or any(_strikes(n, beat) for n in _pitched(beat))
    return Sound.MELODY if has_tune else Sound.SILENCE
