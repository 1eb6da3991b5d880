"""Sounds the forecast: on each beat, the chord that was forecast for it."""

from dataclasses import dataclass
from math import inf

from forechord.engine.notes import Part
from forechord.engine.players.player import TIED, BeatNote, Moment, Phrase
from forechord.theory.alphabet import N, chord_of
from forechord.theory.voicings import smooth_voicing

_VELOCITY = 64  # under the player
_CLICK = BeatNote(0, inf, 96, 90, Part.CLICK)  # high and loud enough to count by, on any sound


@dataclass(frozen=True, slots=True)
class LastChord:
    label: int = N
    voicing: tuple[int, ...] = ()  # kept through no-chord, to lead the voices from


class ChordPlayer:
    blank = LastChord()

    def play(
        self, moment: Moment, memory: LastChord, earlier: LastChord | None = None
    ) -> Phrase[LastChord]:
        pulse = moment.pulse
        if pulse.counting_in:
            return Phrase((_CLICK,), LastChord(N, memory.voicing))
        if pulse.held and moment.heard:
            label = moment.heard.label
        else:
            label = moment.called.labels[0] if moment.called else N
        if label == N:
            return Phrase((), LastChord(N, memory.voicing))
        # A piano sound dies away, so a chord that lasts is struck again each bar.
        if label == memory.label and (pulse.position != 1 or pulse.held):
            start = TIED
        else:
            start, memory = 0.0, LastChord(label, smooth_voicing(chord_of(label), memory.voicing))
        notes = (BeatNote(start, inf, pitch, _VELOCITY, Part.COMPING) for pitch in memory.voicing)
        return Phrase(tuple(notes), memory)
