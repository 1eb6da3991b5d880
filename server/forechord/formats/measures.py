"""Lays a lead sheet's written measures out in time, whichever format they came from."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from forechord.errors import ForechordError
from forechord.theory.chord import Chord
from forechord.theory.form import listed, play_out
from forechord.theory.layout import Layout, Section
from forechord.theory.marks import Marks
from forechord.theory.parts import PHRASE
from forechord.theory.score import LONGEST_SCORE, Note, Score, top_line

_SLACK = 0.02  # beats: tuplets are rounded


@dataclass
class Measure:
    """Times are in beats from its start."""

    metre: int
    beat_length: float
    length: float = 0
    marks: Marks = field(default_factory=Marks)
    notes: list[tuple[Note, bool]] = field(default_factory=list)  # and whether tied from before
    chords: list[tuple[float, Chord]] = field(default_factory=list)
    keys: Sequence[int] = ()  # of its key signature

    @property
    def is_short(self) -> bool:
        return 0 < self.length < self.metre - _SLACK

    @property
    def has_chord(self) -> bool:
        return any(chord.intervals for _, chord in self.chords)


def lay_out(title: str, measures: Sequence[Measure], usual: Sequence[int] | None = None) -> Score:
    """`usual` is as in `play_out`."""
    pickup = _has_pickup(measures)
    _name_intro(measures, pickup)
    _start_first_chord(measures[int(pickup)], is_first=not (pickup and measures[0].has_chord))
    form = play_out([measure.marks for measure in measures], pickup, usual=usual)
    sheet = _Sheet(measures, form.layout.pickup)
    starts = sheet.add_all(form.order)
    top = measures[form.order[form.layout.top]]
    return Score(
        title,
        sheet.metres,
        top_line(sheet.notes),
        sorted(sheet.chords, key=lambda item: item[0]),
        beat_length=top.beat_length,
        layout=_in_bars(form.layout, starts),
        doubts=[*form.doubts, *sheet.doubts()],
        beat_lengths=sheet.beat_lengths,
        keys=top.keys,
    )


def _has_pickup(measures: Sequence[Measure]) -> bool:
    """It is often filled out with rests, and then only its look and its place give it away."""
    if len(measures) < 2:
        return False
    first = measures[0]
    if first.is_short or first.metre * first.beat_length <= _quarters(measures[1]) / 2:
        return True
    if first.marks.opens or first.marks.segno or first.marks.closes:
        return False
    entry = min((note.start for note, _ in first.notes), default=0)
    late = entry >= first.metre / 2
    has_chords = any(measure.has_chord for measure in measures)
    bare = has_chords and not any(chord.intervals and at < 1 for at, chord in first.chords)
    if _starts_something(measures, 1):
        return entry > 0 or bare
    if not has_chords:
        return late
    if not first.has_chord and entry > 0 and measures[1].has_chord:
        return True
    return (bare and late) or ((bare or late) and _is_one_over(measures))


def _quarters(measure: Measure) -> float:
    return measure.metre * measure.beat_length


def _is_one_over(measures: Sequence[Measure]) -> bool:
    return len(play_out([measure.marks for measure in measures], True).order) % PHRASE == 1


def _starts_something(measures: Sequence[Measure], at: int) -> bool:
    marks = measures[at].marks
    return bool(marks.opens or marks.segno or marks.section or measures[at - 1].marks.double)


def _name_intro(measures: Sequence[Measure], pickup: bool) -> None:
    """Opening bars that lack the tune, but for its pickup, or lack chords, are an intro."""
    first = int(pickup)
    if any(measure.marks.section for measure in measures[: first + 1]):
        return
    later = range(first + 1, len(measures))
    top = next((at for at in later if _starts_something(measures, at)), None)
    if top is None:
        return
    opening, rest = measures[first:top], measures[top:]
    sung = any(m.notes for m in opening[:-1]) or any(n.start < 1 for n, _ in opening[-1].notes)
    tuneless = not sung and any(measure.notes for measure in rest)
    chordless = not any(m.has_chord for m in opening) and any(m.has_chord for m in rest)
    if tuneless or chordless:
        opening[0].marks.section = "Intro"


def _start_first_chord(measure: Measure, is_first: bool) -> None:
    """Many programs can hang a chord only on a note, so after a rest it is written late."""
    entry = min((note.start for note, _ in measure.notes), default=0)
    if is_first and measure.chords and 0 < measure.chords[0][0] <= entry < measure.metre / 2:
        measure.chords = [(0, measure.chords[0][1]), *measure.chords[1:]]


def _in_bars(layout: Layout, starts: Sequence[int]) -> Layout:
    """`starts` has the bars before each measure, and then all: two measures may be one bar."""
    chorus = layout.chorus(len(starts) - 1)
    top, end, leave = (starts[at] for at in (chorus.start, chorus.stop, chorus.stop - layout.cut))
    if top >= end:
        return Layout()
    sections = {starts[at]: name for at, name in layout.sections if starts[at] < starts[-1]}
    named = [Section(*section) for section in sections.items()]
    cut = end - leave if leave > top or end < starts[-1] else 0
    return Layout(layout.pickup, top - layout.pickup, starts[-1] - end, cut, named)


def _check_beats(beats: float) -> None:
    if beats > LONGEST_SCORE:
        raise ForechordError(f"it is longer than the limit of {LONGEST_SCORE:,} beats")


class _Sheet:
    def __init__(self, measures: Sequence[Measure], pickup: int) -> None:
        self._measures, self._pickup = measures, pickup
        self.metres: list[int] = []
        self.beat_lengths: list[float] = []
        self.notes: list[Note] = []
        self.chords: list[tuple[float, Chord]] = []
        self._end = 0  # of the last bar
        self._room = 0.0  # that it has left unfilled
        self._sounding: dict[int, int] = {}  # each pitch's latest note
        self._odd: dict[int, str] = {}

    def doubts(self) -> list[str]:
        return listed(self._odd.items(), lambda index: f"written bar {index + 1 - self._pickup}")

    def add_all(self, order: Sequence[int]) -> list[int]:
        """Returns the number of bars before each measure, and after the last."""
        starts, measures = [], self._measures
        for place, index in enumerate(order):
            measure, following = measures[index], order[place + 1 : place + 2]
            if place > 1 and self._takes_pickup(index) and self._fits(measures[0], True):
                self._finish_bar(measures[0])  # a repeat to the top takes the pickup along
            starts.append(len(self.metres))
            if index < self._pickup:
                self._add_pickup(measure, measures[1])
            elif place and self._fits(measure, self._leads_in(order[place - 1], index)):
                self._finish_bar(measure)
            else:
                to_top = following and self._takes_pickup(following[0])
                self._add(index, measures[0 if to_top else following[0]] if following else None)
            _check_beats(max(self._end, len(self.notes) / 4, len(self.chords)))
        return [*starts, len(self.metres)]

    def _takes_pickup(self, index: int) -> bool:
        return bool(self._pickup) and index == 1 and not self._measures[1].marks.opens

    def _leads_in(self, last: int, index: int) -> bool:
        """Whether a short measure here is the pickup to a section."""
        before, marks = self._measures[last].marks, self._measures[index].marks
        after_section = before.double or before.closes or index != last + 1
        return bool(after_section or marks.section) and not (marks.closes or marks.double)

    def _fits(self, measure: Measure, leads_in: bool) -> bool:
        """Whether it belongs to the last bar: as the rest of it, or as a pickup to what follows."""
        room = max(self._room, measure.metre / 2 if leads_in else 0)
        return measure.is_short and measure.length <= room + _SLACK

    def _finish_bar(self, measure: Measure) -> None:
        """Where the bar is full, the new notes take the end of its last one, and add no beat."""
        length, last = measure.length, self.notes[-1].start if self.notes else 0
        if last > self._end - length - _SLACK:
            length = (self._end - last) / 2
        self._fill(measure, self._end - length, length / measure.length)
        self._room = 0

    def _add_pickup(self, measure: Measure, first: Measure) -> None:
        scale = measure.beat_length / first.beat_length
        length = (measure.length or measure.metre) * scale
        self._open_bar(first.metre if length <= first.metre else measure.metre, first.beat_length)
        self._fill(measure, max(self._end - length, 0), scale)

    def _add(self, index: int, following: Measure | None) -> None:
        measure, start = self._measures[index], self._end
        length, metre = measure.length or measure.metre, measure.metre
        _check_beats(length)
        whole, rest = divmod(length + _SLACK, metre)
        room = metre - rest + _SLACK if rest > 2 * _SLACK else 0
        completed = following and following.is_short and following.length <= room + _SLACK
        if not room or completed or not following:
            metres = [metre] * (int(whole) + bool(room))
        else:
            metres = self._irregular(index, length)
        for beats in metres or [metre]:
            self._open_bar(beats, measure.beat_length)
        self._room = max(self._end - start - length, 0)
        self._fill(measure, start, min((self._end - start) / length, 1))

    def _irregular(self, index: int, length: float) -> list[int]:
        metre = self._measures[index].metre
        beats = max(round(length), 1)
        self._odd[index] = f"it holds {length:.3g} beats, not {metre}, and is played as {beats}"
        whole, rest = divmod(beats, metre)
        return [metre] * whole + [rest] * bool(rest)

    def _open_bar(self, metre: int, beat_length: float) -> None:
        self.metres.append(metre)
        self.beat_lengths.append(beat_length)
        self._end += metre

    def _fill(self, measure: Measure, start: float, scale: float = 1) -> None:
        notes = self.notes
        for (begins, ends, pitch), tied in measure.notes:
            note = Note(start + scale * begins, min(start + scale * ends, self._end), pitch)
            last = self._sounding.get(pitch)
            if tied and last is not None and abs(notes[last].end - note.start) < _SLACK:
                notes[last] = notes[last]._replace(end=note.end)
            elif note.end > note.start:
                self._sounding[pitch] = len(notes)
                notes.append(note)
        for at, chord in measure.chords:
            self.chords.append((min(max(start + scale * at, 0), self._end), chord))
