"""The comping: voice-led chords in changing rhythms, and none that it does not know."""

from dataclasses import dataclass, replace

from forechord.engine.band.call import Call, is_part_of
from forechord.engine.band.feel import RINGS_ON, Feel
from forechord.engine.band.styles import Style
from forechord.engine.notes import Part
from forechord.engine.players.player import TIED, BeatNote
from forechord.theory.alphabet import QUALITIES, N, chord_of
from forechord.theory.voicings import smooth_voicing

_WHEN_BUSY = 0.85  # of its velocity
_PULL = 0.9  # toward the middle, or the smoothest path climbs into the melody and stays there
_DOMINANT = frozenset(QUALITIES["7"])
_GAP = 0.08  # beats between chords


@dataclass(frozen=True, slots=True)
class Comping:
    """As it is once it has played `notes`."""

    notes: tuple[BeatNote, ...] = ()
    label: int = N  # the last chord struck
    voicing: tuple[int, ...] = ()  # with a bass note in front, which is not played
    pattern: str = ""  # of the current cell
    pushed: bool = False  # that chord is the next beat's

    @property
    def _rings(self) -> bool:
        return bool(self.notes) and self.notes[-1].end > 1

    def play(self, call: Call, feel: Feel, style: Style, busy: bool) -> "Comping":
        pattern = self.pattern
        if not feel.beat or len(pattern) != 2 * feel.cell:
            pattern = feel.pattern(style.sparse if busy else style.comping, "comping", pattern)
        played = replace(self, notes=(), pattern=pattern, pushed=False)
        if not call.is_sure or call.hushed:
            return replace(played, label=N)
        first, second = tuple(feel.steps(pattern))
        fits = self.label == call.comping or (self.pushed and is_part_of(self.label, call.comping))
        usual = style.comping_velocity * (_WHEN_BUSY if busy else 1)
        velocity = feel.velocity(usual, feel.chance("comping"))
        end = feel.end(pattern, 0, _GAP)
        if call.is_late:
            second = "x" if style.marks_changes else second
        elif self._rings and fits and (self.pushed or first == "-"):
            end = end if first != "." else feel.half - _GAP
            played = replace(played, notes=_tied(self.notes, end))
        elif first == "x" or (not fits and (style.marks_changes or self._rings)):
            played = played._struck(call.comping, 0, end, velocity)
        if second != "x":
            return played
        if call.beats_left == 1 and call.coming_is_sure and style.swings and call.coming != N:
            pushed = played._struck(call.coming, feel.half, RINGS_ON, velocity)
            return replace(pushed, pushed=True)
        end = feel.end(pattern, 1, _GAP)
        return played._struck(
            call.comping, feel.half, end if call.next_is_safe else 1 - _GAP, velocity
        )

    def hold(self, call: Call, feel: Feel, style: Style) -> "Comping":
        """For a fermata, or the last chord."""
        if self._rings and self.label == call.comping:
            return replace(self, notes=_tied(self.notes, RINGS_ON), pushed=False)
        velocity = feel.velocity(style.comping_velocity, feel.chance("comping"))
        return replace(self, notes=(), pushed=False)._struck(call.comping, 0, RINGS_ON, velocity)

    def _struck(self, label: int, start: float, end: float, velocity: int) -> "Comping":
        chord = chord_of(label)
        if chord.intervals == _DOMINANT:  # whose fifth the chart or the player may have altered
            chord = chord._replace(intervals=chord.intervals - {7})
        elif len(chord.intervals) > 3:  # the bass has the root
            chord = chord._replace(intervals=chord.intervals - {0})
        voicing = smooth_voicing(chord, self.voicing, _PULL) or self.voicing[:1]
        notes = (BeatNote(start, end, pitch, velocity, Part.COMPING) for pitch in voicing[1:])
        return replace(self, notes=(*self.notes, *notes), label=label, voicing=voicing)


def _tied(notes: tuple[BeatNote, ...], end: float) -> tuple[BeatNote, ...]:
    return tuple(replace(note, start=TIED, end=end) for note in notes if note.end > 1)
