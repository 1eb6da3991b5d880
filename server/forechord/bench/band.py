"""How late the band's notes reach a MIDI port, with the listener and a book at work."""

from collections.abc import Iterator
from pathlib import Path
from time import perf_counter, sleep

import numpy as np

from forechord import offline
from forechord.bench.material import tune, two_hands, write_book
from forechord.client import Client
from forechord.engine.events import NoteOut
from forechord.engine.grid import Pulse
from forechord.errors import ForechordError
from forechord.ports import midi_backend
from forechord.ports.midi_device import close_input

HEADER = ("Notes", "How many", "Late by, p50 ms", "p99", "Worst")
TEMPO = 160
_BOOK = 1400  # tunes
_SETTLING = 8  # beats, in which the models load
_SYNTH = "band-synth"


def band(folder: Path, beats: int, backend: str | None) -> Iterator[tuple]:
    arrivals: list[float] = []

    def receive(message: object) -> None:
        if getattr(message, "type", "").startswith("note"):
            arrivals.append(perf_counter())

    with midi_backend.hushed(), midi_backend.explained("open a virtual MIDI port"):
        ports = midi_backend.backend(backend)
        synth = ports.open_input("in", virtual=True, client_name=_SYNTH, callback=receive)
    take, book = folder / "take.jsonl", write_book(folder / "book", _BOOK)
    options = ["--band", "swing", "--midi-out", _SYNTH, "--tempo", str(TEMPO), "--count-in", "0"]
    options += ["--book", str(book), "--record", str(take)]
    try:
        with Client(*options, *["--midi-backend", backend or ""] * bool(backend)) as client:
            _play(client, _SETTLING + beats)
    finally:
        close_input(synth)
    # A replay says when each was meant to sound, on the clock that all processes share.
    outputs = list(offline.replay(take, lambda _: None))
    notes = [output for output in outputs if isinstance(output, NoteOut)]
    if len(notes) != len(arrivals):
        raise ForechordError(f"{len(notes)} messages were sent, and {len(arrivals)} arrived")
    pulses = [output.time for output in outputs if isinstance(output, Pulse)]
    timed = [(note, came) for note, came in zip(notes, arrivals) if note.time >= pulses[_SETTLING]]
    for name, struck in (("Starts", True), ("Ends", False)):
        late = [1000 * (came - note.time) for note, came in timed if bool(note.velocity) == struck]
        yield name, len(late), *map(float, np.percentile(late, (50, 99, 100)))


def _play(client: Client, beats: int) -> None:
    sleep(1)
    client.send("/start")
    client.wait("/pulse", 0)
    start = perf_counter()
    for time, pitch, velocity in two_hands(tune(0), beats, 60 / TEMPO):
        while (left := start + time - perf_counter()) > 0:
            client.receive(left)
        client.send("/keys", pitch, velocity)
