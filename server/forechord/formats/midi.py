"""Standard MIDI files of type 0 and 1, laid out on their beats."""

import io
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import mido

from forechord.errors import ForechordError
from forechord.formats.files import MEGABYTE, read_bytes
from forechord.formats.midi_channels import DRUMS, DrumChannel
from forechord.formats.midi_chunks import open_midi
from forechord.theory.bars import beat_length, beats_in_bar, time_signature
from forechord.theory.chord import pitch_class
from forechord.theory.score import LONGEST_SCORE, Note
from forechord.theory.spelling import with_relative_minor

SUSTAIN, RESET_CONTROLLERS = 64, 121
LARGEST_MIDI = 2 * MEGABYTE
TICKS = 480


class Part(NamedTuple):
    track: int
    channel: int  # from 0
    name: str
    notes: list[Note]
    velocities: list[int]


class Hit(NamedTuple):
    beat: float
    pitch: int
    velocity: int


class _Timed(NamedTuple):
    tick: int
    message: mido.Message


@dataclass
class _TickNote:
    start: int
    end: int
    pitch: int
    velocity: int


class MidiBeat(NamedTuple):
    seconds: float
    position: int
    metre: int
    quarters: float  # its length


class MidiPiece(NamedTuple):
    """Times are in beats. `beats` holds one more than the piece has, to mark its end."""

    parts: list[Part]
    pedal: list[tuple[float, bool]]
    beats: list[MidiBeat]
    drums: Sequence[Hit] = ()
    keys: Sequence[int] = ()  # that its first key signature allows

    def seconds(self, beat: float) -> float:
        index = min(int(beat), len(self.beats) - 2)
        start, end = self.beats[index].seconds, self.beats[index + 1].seconds
        return start + (beat - index) * (end - start)

    @property
    def bars(self) -> list[int]:
        """The beats in each bar. One that a change of metre cuts short is given as it is."""
        starts = [index for index, beat in enumerate(self.beats[:-1]) if beat.position == 1]
        return [b - a for a, b in pairwise(starts)] + [self.beats[starts[-1]].metre]


def read_midi(path: Path, drums_will_do: bool = False) -> MidiPiece:
    content = read_bytes(path, LARGEST_MIDI)
    try:
        file = open_midi(content)
    except Exception as error:  # mido raises half a dozen kinds
        cause = str(error) or "it ends too soon"
        raise ForechordError(f"{path} is not a readable MIDI file: {cause}") from error
    if file.ticks_per_beat < 0:
        raise ForechordError(f"{path} is timed in SMPTE frames; export it in bars and beats (PPQ)")
    if file.type == 2 or not file.ticks_per_beat:
        raise ForechordError(f"{path} has no single grid of beats; export it as MIDI type 0 or 1")
    tracks = [list(_timed(track)) for track in file.tracks]
    merged = sorted((item for track in tracks for item in track), key=lambda item: item.tick)
    last = max((tick for tick, message in merged if message.type.startswith("note")), default=0)
    ticks, beats = _grid(merged, last, file.ticks_per_beat, path)

    def in_beats(tick: int) -> float:
        index = min(bisect_right(ticks, tick), len(ticks) - 1) - 1
        return index + (tick - ticks[index]) / (ticks[index + 1] - ticks[index])

    parts, drums = [], []
    for number, track in enumerate(tracks):
        for channel, played in sorted(_notes(track, last).items()):
            if channel == DRUMS:
                drums += [Hit(in_beats(hit.start), hit.pitch, hit.velocity) for hit in played]
                continue
            notes = [Note(in_beats(note.start), in_beats(note.end), note.pitch) for note in played]
            velocities = [note.velocity for note in played]
            parts.append(Part(number, channel, file.tracks[number].name, notes, velocities))
    if not (parts or (drums and drums_will_do)):
        raise ForechordError(f"{path} has no notes, drums aside")
    pedal = [(in_beats(tick), down) for tick, down in _pedal(merged) if tick <= last]
    return MidiPiece(parts, pedal, beats, sorted(drums), _keys(merged))


def _keys(merged: Iterable[_Timed]) -> Sequence[int]:
    """A sequencer writes C major unless it is told otherwise, so that says nothing."""
    name = next((message.key for _, message in merged if message.type == "key_signature"), "C")
    tonic = pitch_class(name.removesuffix("m"))
    return () if name == "C" else (12 + tonic,) if "m" in name else with_relative_minor(tonic)


def _timed(track: mido.MidiTrack) -> Iterator[_Timed]:
    tick = 0
    for message in track:
        tick += message.time
        yield _Timed(tick, message)


def _notes(track: Sequence[_Timed], last: int) -> dict[int, list[_TickNote]]:
    """By channel. An MPE keyboard's many channels are one part, on the first."""
    channels: defaultdict[int, list[_TickNote]] = defaultdict(list)
    sounding: defaultdict[tuple[int, int], list[_TickNote]] = defaultdict(list)
    is_mpe = _is_mpe([item.message for item in track])
    for tick, message in track:
        if message.type in ("note_on", "note_off"):
            waiting = sounding[message.channel, message.note]
            if message.type == "note_on" and message.velocity:
                waiting.append(note := _TickNote(tick, last, message.note, message.velocity))
                channels[0 if is_mpe else message.channel].append(note)
            elif waiting:
                waiting.pop(0).end = tick
    return channels


def _is_mpe(messages: Sequence[mido.Message]) -> bool:
    """A file can be judged whole: most of the notes on its channel 10 are not drums."""
    struck = sum(m.type == "note_on" and m.channel == DRUMS and m.velocity > 0 for m in messages)
    return struck > 0 and 2 * sum(map(DrumChannel().is_drum, messages)) < struck


def _pedal(merged: Iterable[_Timed]) -> Iterator[tuple[int, bool]]:
    held_on = None  # the channel
    for tick, message in merged:
        if message.is_cc(SUSTAIN) and message.channel != DRUMS:
            held_on = message.channel if message.value >= 64 else None
            yield tick, held_on is not None
        elif message.is_cc(RESET_CONTROLLERS) and message.channel == held_on:
            held_on = None
            yield tick, False


def _grid(
    merged: Sequence[_Timed], last: int, quarter: int, path: Path
) -> tuple[list[float], list[MidiBeat]]:
    kinds = ("set_tempo", "time_signature")
    changes = [item for item in reversed(merged) if item.message.type in kinds]  # the next is last
    ticks: list[float] = []
    beats: list[MidiBeat] = []
    tick = seconds = clock = 0.0
    tempo, metre, quarters, position = 500_000, 4, 1.0, 1
    while len(ticks) < 2 or ticks[-1] < last:
        while changes and changes[-1].tick <= tick:
            at, change = changes.pop()
            seconds, clock = seconds + (at - clock) * tempo / quarter / 1e6, at
            if change.type == "set_tempo":
                tempo = max(change.tempo, 1)
            elif change.numerator:
                new = beats_in_bar(change.numerator, change.denominator)
                length = beat_length(change.numerator, change.denominator)
                position = position if (new, length) == (metre, quarters) else 1
                metre, quarters = new, length
        ticks.append(tick)
        beats.append(
            MidiBeat(seconds + (tick - clock) * tempo / quarter / 1e6, position, metre, quarters)
        )
        tick, position = tick + quarters * quarter, position % metre + 1
        if len(beats) > LONGEST_SCORE:
            raise ForechordError(f"{path} is longer than the limit of {LONGEST_SCORE:,} beats")
    return ticks, beats


def midi_bytes(
    parts: Sequence[tuple[str, Sequence[Note]]],
    metres: Sequence[int],
    tempo: float = 120,
    beat_lengths: Sequence[float] = (),
) -> bytes:
    """A type 1 file with each part on its own track and channel, from channel 1.

    Times and the tempo are in quarter notes. `beat_lengths` has each bar's, if they are not.
    """

    def track(events: list[tuple[float, mido.Message]]) -> mido.MidiTrack:
        timed = [_Timed(round(beat * TICKS), message) for beat, message in events]
        timed.sort(key=lambda item: (item.tick, item.message.type == "note_on"))
        befores = [0, *(item.tick for item in timed)]
        return mido.MidiTrack(
            message.copy(time=tick - before) for (tick, message), before in zip(timed, befores)
        )

    conductor = [(0.0, mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(tempo)))]
    beat, last = 0.0, None
    for metre, length in zip(metres, beat_lengths or [1.0] * len(metres)):
        if (signature := time_signature(metre, length)) != last:
            top, bottom = last = signature
            message = mido.MetaMessage("time_signature", numerator=top, denominator=bottom)
            conductor.append((beat, message))
        beat += metre * length
    file = mido.MidiFile(ticks_per_beat=TICKS, tracks=[track(conductor)])
    for channel, (name, notes) in enumerate(parts):
        events = [(0.0, mido.MetaMessage("track_name", name=name))]
        for start, end, pitch in notes:
            on = mido.Message(
                "note_on", channel=channel, note=pitch, velocity=70 if channel else 90
            )
            end = max(end, start + 1.5 / TICKS)  # or it could end before it starts
            events += [(start, on), (end, mido.Message("note_off", channel=channel, note=pitch))]
        file.tracks.append(track(events))
    buffer = io.BytesIO()
    file.save(file=buffer)
    return buffer.getvalue()
