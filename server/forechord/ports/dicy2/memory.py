"""A MIDI file as an agent's memory: one event a beat."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from forechord.engine.events import Sound
from forechord.errors import ForechordError
from forechord.formats.midi import MidiPiece

LONGEST_MEMORY = 5000  # beats; the server's queries slow down with the size
_ON_THE_BEAT = 0.06  # of a beat: a note this early was meant for it


class Slice(NamedTuple):
    label: int
    sounds: list[Sound]


def sounds_of(memory: Sequence[Slice], index: int, shift: int) -> tuple[Sound, ...]:
    """An event's notes, moved by so many semitones. One that the memory lacks is a rest."""
    sounds = memory[index].sounds if index < len(memory) else []
    moved = (replace(sound, pitch=sound.pitch + shift) for sound in sounds)
    return tuple(sound for sound in moved if 0 <= sound.pitch < 128)


def cut_into_beats(piece: MidiPiece, labels: Iterable[int], path: Path) -> list[Slice]:
    if len(piece.beats) > LONGEST_MEMORY:
        raise ForechordError(f"{path} is over the limit of {LONGEST_MEMORY:,} beats for a memory")
    slices = [Slice(label, []) for label in labels]
    for part in piece.parts:
        for (start, end, pitch), velocity in zip(part.notes, part.velocities):
            first = int(start + _ON_THE_BEAT)
            start = max(start, first)
            for beat in range(first, min(max(int(end - _ON_THE_BEAT), first) + 1, len(slices))):
                slices[beat].sounds.append(Sound(start - beat, end - beat, pitch, velocity))
    sounding = [index for index, piece in enumerate(slices) if piece.sounds]
    return slices[sounding[0] : sounding[-1] + 1]
