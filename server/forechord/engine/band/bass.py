"""The bass: its style's rhythm, on notes that lead to the coming chord."""

from dataclasses import dataclass, field, replace
from random import Random

from forechord.engine.band.call import CERTAIN, Call
from forechord.engine.band.feel import RINGS_ON, Feel
from forechord.engine.band.lines import LOWEST, Line
from forechord.engine.band.styles import Style
from forechord.engine.notes import Part
from forechord.engine.players.player import TIED, BeatNote
from forechord.theory.alphabet import ROOT, N, chord_of

_VELOCITY, _OFF_BEAT, _SKIP = 88, 0.85, 0.65
_GAP = 0.05  # beats between notes
_TOO_FAST_TO_SKIP = 220  # BPM
_ROOT_AGAIN = 0.5  # the chance of it, on a second bar of one chord
_AWAY = (0.6, 0.22, 0.18)  # the chances of the fifth below, the fifth above and the third
_NEXT_ROOT = 0.05  # on those, or the next chord would arrive on a repeated note
_CLEAR, _FULL = 31, 50  # a long note is muddy below, and thin above


@dataclass(frozen=True, slots=True)
class Bass:
    """As it is once it has played `notes`."""

    notes: tuple[BeatNote, ...] = ()
    line: Line = field(default_factory=Line)
    label: int = N  # the chord that it has stated

    @property
    def ringing(self) -> BeatNote | None:
        return self.notes[-1] if self.notes and self.notes[-1].end > 1 else None

    def play(self, call: Call, feel: Feel, style: Style) -> "Bass":
        if call.anchor is None or call.hushed:
            return Bass((), self.line)
        pattern, chance = feel.pattern(style.bass, "bass"), feel.chance("bass")
        notes, line = list[BeatNote](), self.line
        for step, letter in enumerate(self._letters(call, feel, pattern)):
            end = feel.end(pattern, step, _GAP)
            if letter == "-" and not step and self.ringing:
                notes.append(replace(self.ringing, start=TIED, end=end))
            elif letter == "s" and (feel.pulse.tempo > _TOO_FAST_TO_SKIP or not call.is_sure):
                notes = [replace(note, end=end) for note in notes]
            elif letter not in "-.":
                pitch = _pitch(letter, line, call, call.anchor, feel, chance)
                weight = _SKIP if letter == "s" else _OFF_BEAT if step else 1
                velocity = feel.velocity(_VELOCITY * weight, chance)
                notes.append(BeatNote(feel.start(step), end, pitch, velocity, Part.BASS))
                line = line if letter == "s" else line.then(pitch)
        return Bass(tuple(notes), line, call.label)

    def _letters(self, call: Call, feel: Feel, pattern: str) -> str:
        """The pattern's two for this beat, but that a new chord is stated wherever it comes."""
        first, second = tuple(feel.steps(pattern))
        # `N` is the first note of a chord in a walking line.
        arrival = "N" if pattern[0] == "W" else "R"
        is_new = self.label == N or ROOT[self.label] != ROOT[call.label]
        is_new |= self.label != call.label and call.suits(ROOT.item(call.label), CERTAIN)
        if call.is_late:
            return "." + (arrival if is_new or second in "-." else second)
        can_tie = self.ringing and call.suits(self.ringing.pitch)
        return (arrival if is_new or (first == "-" and not can_tie) else first) + second

    def hold(self, call: Call, feel: Feel) -> "Bass":
        """For a fermata, or the last chord."""
        if call.anchor is None:
            return Bass((), self.line)
        if self.ringing and self.ringing.pitch % 12 == call.anchor:
            return Bass((replace(self.ringing, start=TIED),), self.line, call.label)
        pitch = self.line.nearest(call.anchor)
        note = BeatNote(
            0, RINGS_ON, pitch, feel.velocity(_VELOCITY, feel.chance("bass")), Part.BASS
        )
        return Bass((note,), self.line.then(pitch), call.label)


def _pitch(letter: str, line: Line, call: Call, anchor: int, feel: Feel, chance: Random) -> int:
    leads_on = call.beats_left == 1 and call.coming != N and call.is_sure
    match letter:
        case "W" if leads_on:
            return line.approach(call, chance)
        case "W" if feel.pulse.position > 1 or chance.random() > _ROOT_AGAIN:
            return line.walk(call, feel.beat % 2 == 0, chance)
        case "W" | "N":
            return line.arrival(call, anchor, chance)
        case "a" if leads_on:
            return line.approach(call, chance, chromatic=call.coming_is_sure)
        case "s":
            drops = [] if leads_on else [line.last - gap for gap in (12, 5, 7)]
            return next((x for x in drops if x >= LOWEST and call.suits(x, CERTAIN)), line.last)
        case "F" | "a" if call.is_sure:
            return _away_from_root(call, chance)
    return Line().nearest(anchor)


def _away_from_root(call: Call, chance: Random) -> int:
    root = Line().nearest(ROOT.item(call.label))
    _, third, fifth, *_ = sorted(chord_of(call.label).intervals)
    pitches = (root + fifth - 12, root + fifth, root + third)
    next_root = None if call.coming == N else ROOT[call.coming]
    weights = [
        share * (_CLEAR <= pitch <= _FULL) * (_NEXT_ROOT if pitch % 12 == next_root else 1)
        for share, pitch in zip(_AWAY, pitches)
    ]
    return chance.choices(pitches, weights)[0]
