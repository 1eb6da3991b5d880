"""Drives the live engine from a file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from forechord.assembly import Parts
from forechord.engine import events
from forechord.engine.events import Input, Output, Settled
from forechord.engine.settings import Settings
from forechord.errors import ForechordError
from forechord.formats.midi import MidiPiece, Part, read_midi
from forechord.formats.recording import read_recording
from forechord.formats.scores import melody_part
from forechord.ports.dicy2.memory import Slice, cut_into_beats
from forechord.theory.score import Chart, top_line

Timed = tuple[float, Input]


def run(
    parts: Parts, settings: Settings, inputs: Iterable[Timed], end: float | None = None
) -> Iterator[Output]:
    """`end` is when the last beat ends; by default, when the next was due."""
    outputs: list[Output] = []
    engine = parts.engine(settings, outputs.append)
    for time, event in inputs:
        engine.handle(event, time)
        yield from outputs
        outputs.clear()
    engine.finish(end)
    yield from outputs


def midi_inputs(piece: MidiPiece, role: str, parts: Sequence[Part] | None = None) -> list[Timed]:
    """The file as a player would send it: in time order, with its tempo map as the clock."""
    rows: list[tuple[float, int, Input]] = []
    if role == "melody":
        notes = top_line([note for part in parts or [melody_part(piece)] for note in part.notes])
    else:
        notes = [note for part in parts or piece.parts for note in part.notes]
        rows += [(piece.seconds(beat), 1, events.Sustain(down)) for beat, down in piece.pedal]
    kind = events.MelodyNote if role == "melody" else events.KeyNote
    for start, end, pitch in notes:
        rows.append((piece.seconds(start), 2, kind(pitch, 80)))
        rows.append((piece.seconds(max(end, start + 0.01)), 0, kind(pitch, 0)))
    metre = period = 0.0
    for beat, following in zip(piece.beats, piece.beats[1:]):
        if beat.metre != metre:
            rows.append((beat.seconds, 3, events.Metre(metre := beat.metre)))
        if abs(following.seconds - beat.seconds - period) > 1e-6:
            period = following.seconds - beat.seconds
            rows.append((beat.seconds, 3, events.Tempo(60 / period)))
        rows.append((beat.seconds, 4, events.Beat(beat.position)))
    rows.sort(key=lambda row: row[:2])
    return [(time, event) for time, _, event in rows]


def listen(
    piece: MidiPiece,
    role: str,
    parts: Parts,
    settings: Settings,
    tracks: Sequence[Part] | None = None,
) -> Iterator[Settled]:
    outputs = run(parts, settings, midi_inputs(piece, role, tracks), piece.beats[-1].seconds)
    return (output for output in outputs if isinstance(output, Settled))


def slice_midi(path: Path, parts: Parts) -> list[Slice]:
    """A MIDI file cut into beats, each with the chord that the keyboard listener hears."""
    piece = read_midi(path)
    labels = (beat.label for beat in listen(piece, "keys", parts._replace(book=None), Settings()))
    return cut_into_beats(piece, labels, path)


def chart_inputs(chart: Chart, period: float = 0.5) -> Iterator[Timed]:
    last_metre = 0
    for beat, (label, position, metre) in enumerate(chart.beats):
        if metre != last_metre:
            yield beat * period, events.Metre(last_metre := metre)
        yield beat * period, events.Beat(position, label)


def replay(path: Path, warn: Callable[[str], None], **changes: Any) -> Iterator[Output]:
    """The outputs of a recording: as they were, or with another model, style or book."""
    recorded, inputs = read_recording(path)
    chosen = recorded | {name: value for name, value in changes.items() if value is not None}
    try:
        settings = Settings(**chosen["engine"]).checked()
        book, set_list = [Path(name) for name in chosen["book"]], chosen["set_list"]
        set_list = (
            Path(set_list) if set_list and book == list(map(Path, recorded["book"])) else None
        )
        model, style = str(chosen["model"]), str(chosen["style"])
    except (LookupError, TypeError, ValueError) as error:
        raise ForechordError(f"{path} has damaged settings in its first line") from error
    return run(Parts.load(model, settings.alphabet, style, book, set_list, warn), settings, inputs)
