"""What `listen` and `replay` do with the notes that forechord plays."""

import json
from collections.abc import Iterable
from pathlib import Path

from forechord.cli import options
from forechord.engine.events import Input, NoteOut, Output, PartSetup, Settled
from forechord.engine.grid import Pulse
from forechord.errors import ForechordError
from forechord.formats.files import refuse_if_taken, write_new
from forechord.formats.scores import MIDI
from forechord.formats.take import take_bytes
from forechord.report.own_notes import OwnNote, OwnNotes


class OwnPlaying:
    def __init__(self, prints: bool, out: Path | None) -> None:
        if out and out.suffix.lower() not in MIDI:
            raise ForechordError(f"--out writes MIDI; end the name of {out} in .mid")
        refuse_if_taken(out)
        self._notes = OwnNotes(lambda note: print(_note_json(note))) if prints else None
        self._out, self._kept = out, list[NoteOut | PartSetup | Pulse]()

    def add(self, output: Output) -> None:
        if self._notes and isinstance(output, NoteOut | Settled):
            self._notes.add(output)
        if self._out and isinstance(output, NoteOut | PartSetup | Pulse):
            self._kept.append(output)

    def finish(self, inputs: Iterable[tuple[float, Input]]) -> None:
        if self._notes:
            self._notes.finish()
            if not self._notes.count:
                options.warn("no notes were played: that takes --band, or a take with --midi-out")
        if self._out:
            write_new(self._out, take_bytes(inputs, self._kept))


def _note_json(note: OwnNote) -> str:
    return json.dumps(
        {
            "time": round(note.start.time, options.TIME_DIGITS),
            "length": round(note.end - note.start.time, options.TIME_DIGITS),
            "part": note.start.part,
            "pitch": note.start.pitch,
            "velocity": note.start.velocity,
            "channel": note.start.channel,
        }
    )
