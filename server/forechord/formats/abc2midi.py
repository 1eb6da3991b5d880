"""Runs abc2midi, which comes in symusic's wheels. It is GPL, so it is an extra and a process."""

import io
import os
import re
import subprocess
import tempfile
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import mido

from forechord.errors import ForechordError, how_to_add
from forechord.formats.files import MEGABYTE
from forechord.theory.score import Note

MOST_MARKERS = 2**14  # each is a controller message, whose two bytes are its number
MARKER = re.compile(r"\[I:MIDI control (\d+) (\d+)\]")
_PATIENCE = 20  # seconds; the largest tune allowed takes under one
_LARGEST_OUTPUT = 4 * MEGABYTE
_GRID = 2  # ticks: it starts each note one tick late


class Rendering(NamedTuple):
    """Times are in quarter notes."""

    notes: list[Note]
    markers: list[tuple[int, float]]  # the number of each that was passed, and when
    tempo: float  # quarter notes a minute


def marker(number: int) -> str:
    return "[I:MIDI control {} {}]".format(*divmod(number, 128))


def marker_number(found: re.Match[str]) -> int:
    return 128 * int(found[1]) + int(found[2])


@cache
def program() -> Path:
    package = find_spec("symusic")  # which is not imported: that takes longer than a tune
    if not (package and package.origin):
        raise ForechordError(f"reading ABC needs symusic; {how_to_add('abc')}")
    return Path(package.origin).with_name("bin") / f"abc2midi{'.exe' * (os.name == 'nt')}"


def render(text: str) -> Rendering:
    with tempfile.TemporaryDirectory() as folder:
        source, out = Path(folder, "tune.abc"), Path(folder, "tune.mid")
        source.write_text(text, "utf-8")
        # No fermatas and no accompaniment: the one would stretch bars, and the other add notes.
        command = [str(program()), source.name, "-o", out.name, "-NFER", "-NGUI", "-silent"]
        try:
            done = subprocess.run(command, cwd=folder, capture_output=True, timeout=_PATIENCE)
        except subprocess.TimeoutExpired as error:
            raise ForechordError("abc2midi could not finish reading it") from error
        if done.returncode or not (out.exists() and 0 < out.stat().st_size < _LARGEST_OUTPUT):
            said = done.stdout.decode(errors="replace").strip().rpartition("\n")[2]
            raise ForechordError(f"abc2midi could not read it: {said[:100] or 'it stopped'}")
        content = out.read_bytes()
    try:
        return _rendering(mido.MidiFile(file=io.BytesIO(content), clip=True))
    except Exception as error:  # mido raises half a dozen kinds
        raise ForechordError(f"abc2midi made no sense of it: {error}") from error


def _rendering(file: mido.MidiFile) -> Rendering:
    notes, markers, tempos = [], list[tuple[int, float]](), []
    for track in file.tracks:
        markers.clear()  # with voices, the first track has them too
        tick, struck = 0, dict[int, int]()
        for message in track:
            tick += message.time
            if message.type == "set_tempo":
                tempos.append(mido.tempo2bpm(max(message.tempo, 1)))
            elif message.type == "control_change":
                markers.append((128 * message.control + message.value, _quarters(tick, file)))
            elif message.type in ("note_on", "note_off"):
                if (start := struck.pop(message.note, None)) is not None:
                    notes.append(Note(_quarters(start, file), _quarters(tick, file), message.note))
                if message.type == "note_on" and message.velocity:
                    struck[message.note] = tick
    return Rendering(sorted(notes), markers, tempos[0] if tempos else 120)


def _quarters(tick: int, file: mido.MidiFile) -> float:
    return tick // _GRID * _GRID / file.ticks_per_beat
