"""A take as a MIDI file: a track for the player and for each part, on the take's own beats."""

import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from math import ceil
from typing import NamedTuple

import mido
import numpy as np

from forechord.engine import events
from forechord.engine.events import NoteOut, PartSetup
from forechord.engine.grid import Pulse
from forechord.formats.midi import SUSTAIN, TICKS
from forechord.formats.midi_channels import DRUMS
from forechord.theory.bars import time_signature

_Timed = tuple[float, mido.Message]
_PLAYED = ("Player", "Player's melody", "Player's bass")
_SLOWEST = 0xFFFFFF  # microseconds a quarter note, which is all that MIDI can say
_LONGEST_PAUSE = 10_000  # beats of the grid
_PAUSE = 1.5  # beats


class _Grid(NamedTuple):
    times: list[float]  # of each beat, and of the end
    lengths: list[float]  # of each beat, in quarter notes
    downbeats: list[int]

    @property
    def ticks(self) -> list[float]:
        return [TICKS * quarters for quarters in accumulate(self.lengths, initial=0.0)]


def take_bytes(
    inputs: Iterable[tuple[float, events.Input]], outputs: Sequence[NoteOut | PartSetup | Pulse]
) -> bytes:
    own = _own_tracks(outputs)
    taken = {message.channel for track in own.values() for _, message in track}
    free = [channel for channel in range(16) if channel not in {*taken, DRUMS}]
    tracks = _player_tracks(inputs, free) | own
    times = [time for track in tracks.values() for time, _ in track if time > -np.inf] or [0]
    pulses = [output for output in outputs if isinstance(output, Pulse)]
    grid = _grid(pulses, min(times), max(times))
    file = mido.MidiFile(ticks_per_beat=TICKS, charset="utf-8")
    file.tracks.append(_track("Tempo", _conductor(grid)))
    for name, messages in tracks.items():
        ticks = np.interp([time for time, _ in messages], grid.times, grid.ticks)
        file.tracks.append(_track(name, zip(ticks.round().tolist(), (m for _, m in messages))))
    buffer = io.BytesIO()
    file.save(file=buffer)
    return buffer.getvalue()


def _note(channel: int, pitch: int, velocity: int) -> mido.Message:
    kind = "note_on" if velocity else "note_off"
    return mido.Message(kind, channel=channel, note=pitch, velocity=velocity)


def _own_tracks(outputs: Sequence[NoteOut | PartSetup | Pulse]) -> dict[str, list[_Timed]]:
    tracks: defaultdict[str, list[_Timed]] = defaultdict(list)
    time = -np.inf
    for out in outputs:
        if isinstance(out, PartSetup) and out.program:
            change = mido.Message(
                "program_change", channel=out.channel - 1, program=out.program - 1
            )
            tracks[out.part.title()].append((time, change))
        elif isinstance(out, NoteOut):
            time = out.time
            tracks[out.part.title()].append((time, _note(out.channel - 1, out.pitch, out.velocity)))
    return tracks


def _player_tracks(
    inputs: Iterable[tuple[float, events.Input]], channels: Sequence[int]
) -> dict[str, list[_Timed]]:
    tracks: defaultdict[str, list[_Timed]] = defaultdict(list)
    keys, melody, bass = _PLAYED
    channel_of, down, time = dict(zip(_PLAYED, channels)), set[tuple[str, int]](), -np.inf
    for at, event in inputs:
        time = max(time, at)
        if isinstance(event, events.KeyNote | events.MelodyNote):
            name = melody if isinstance(event, events.MelodyNote) else bass if event.bass else keys
            tracks[name].append((time, _note(channel_of[name], event.pitch, event.velocity)))
            (down.add if event.velocity else down.discard)((name, event.pitch))
        elif isinstance(event, events.DrumHit) and event.velocity:
            hit = (_note(DRUMS, event.pitch, velocity) for velocity in (event.velocity, 0))
            tracks["Player's drums"] += [(time, message) for message in hit]
        elif isinstance(event, events.Sustain):
            pedal = mido.Message("control_change", control=SUSTAIN, value=127 * event.down)
            tracks[keys].append((time, pedal.copy(channel=channel_of[keys])))
    for name, pitch in sorted(down):
        tracks[name].append((time, _note(channel_of[name], pitch, 0)))
    return tracks


def _grid(pulses: Sequence[Pulse], start: float, end: float) -> _Grid:
    """The take's beats, with more to fill any pause."""
    pulses = pulses or [Pulse(start, 0.5, 0, 1, 1, 4)]
    first, last = pulses[0], pulses[-1]
    lead = first.position - 1
    lead += first.metre * max(ceil(((first.time - start) / first.period - lead) / first.metre), 0)
    beats = [first.time - first.period * left for left in range(min(lead, _LONGEST_PAUSE), 0, -1)]
    downbeats, lengths = list(range(0, len(beats), first.metre)), [first.beat_length] * len(beats)
    finish = Pulse(max(end, last.time) + last.period, last.period, 0, 0, 1, last.metre)
    for pulse, following in pairwise([*pulses, finish]):
        if (gap := following.time - pulse.time) <= 0:
            continue
        count = 1 if gap < _PAUSE * pulse.period else min(round(gap / pulse.period), _LONGEST_PAUSE)
        for beat in range(count):
            if (pulse.position - 1 + beat) % pulse.metre == 0 and not pulse.held:
                downbeats.append(len(beats))
            beats.append(pulse.time + gap * beat / count)
            lengths.append(pulse.beat_length)
    return _Grid([*beats, finish.time], lengths, downbeats)


def _conductor(grid: _Grid) -> Iterator[_Timed]:
    changes: list[_Timed] = []
    ticks, signature, tempo = grid.ticks, None, 0
    for start, stop in pairwise([*grid.downbeats, len(grid.times)]):
        over, under = written = time_signature(stop - start, grid.lengths[start])
        if written != signature and (stop < len(grid.times) or not signature):
            signature = written
            message = mido.MetaMessage(
                "time_signature", numerator=min(over, 255), denominator=under
            )
            changes.append((ticks[start], message))
    for tick, length, (time, following) in zip(ticks, grid.lengths, pairwise(grid.times)):
        if (quarter := min(max(round(1e6 * (following - time) / length), 1), _SLOWEST)) != tempo:
            changes.append((tick, mido.MetaMessage("set_tempo", tempo=(tempo := quarter))))
    yield from sorted(changes, key=lambda change: change[0])


def _track(name: str, timed: Iterable[_Timed]) -> mido.MidiTrack:
    track, last = mido.MidiTrack([mido.MetaMessage("track_name", name=name)]), 0
    for tick, message in timed:
        track.append(message.copy(time=int(tick) - last))
        last = int(tick)
    return track
