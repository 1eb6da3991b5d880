"""A night's playing as OSC: take after take, with no beats given."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from forechord.bench import material
from forechord.engine import events
from forechord.errors import ForechordError
from forechord.formats.midi import MidiPiece, read_midi
from forechord.offline import midi_inputs
from forechord.ports.osc_packets import encode

Timed = tuple[float, bytes]  # seconds, and a packet
_GENERATED_TEMPO, _GENERATED_BEATS = 160, 384
_BETWEEN_TAKES = 2.0  # seconds
_COUNTED_IN = 10  # takes. The rest run on with no reset, which would hide anything that grows


def night(files: Sequence[Path]) -> Iterator[Timed]:
    """Without end. If there are no files, the playing is generated."""
    start = 0.0
    takes = _from_files(files) if files else _generated()
    for number, (period, metre, packets) in enumerate(takes):
        start += _BETWEEN_TAKES
        if number < _COUNTED_IN:
            yield start, encode("/reset")
            for _ in range(metre):
                start += period
                yield start, encode("/tap")
        start += period
        yield from ((start + time, packet) for time, packet in packets)
        start += packets[-1][0]


def _generated() -> Iterator[tuple[float, int, list[Timed]]]:
    period = 60 / _GENERATED_TEMPO
    for number in count():
        notes = material.two_hands(material.tune(number), _GENERATED_BEATS, period)
        yield period, 4, [(time, encode("/keys", *note)) for time, *note in notes]


def _from_files(files: Sequence[Path]) -> Iterator[tuple[float, int, list[Timed]]]:
    """They are all read first, since reading one would hold up the playing."""
    takes = []
    for file in files:
        with suppress(ForechordError):
            piece = read_midi(file)
            if packets := list(_packets(piece)):
                takes.append((piece.seconds(1), piece.beats[0].metre, packets))
    if not takes:
        raise ForechordError("none of the takes could be read; give MIDI files with notes")
    while True:
        yield from takes


def _packets(piece: MidiPiece) -> Iterator[Timed]:
    for time, event in midi_inputs(piece, "keys", clocked=False):
        if isinstance(event, events.KeyNote):
            yield time, encode("/keys", event.pitch, event.velocity)
        elif isinstance(event, events.DrumHit):
            yield time, encode("/drum", event.pitch, event.velocity)
        elif isinstance(event, events.Sustain):
            yield time, encode("/sustain", int(event.down))
