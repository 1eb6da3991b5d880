import os
import subprocess

import mido
import pytest

from forechord.ports.midi_device import close_input
from support import eventually, program

_SERVER = f"forechord-test-{os.getpid()}"  # so that two test runs can share a machine


@pytest.fixture(scope="session")
def jack():
    """A JACK server of our own, with the dummy driver; gives mido's back end for it."""
    command = [
        program("jackd"),
        "-n",
        _SERVER,
        "--no-realtime",
        "-d",
        "dummy",
        "-r",
        "48000",
        "-p",
        "1024",
    ]
    os.environ.update(
        JACK_NO_START_SERVER="1",
        JACK_NO_AUDIO_RESERVATION="1",
        JACK_DEFAULT_SERVER=_SERVER,
    )
    # Synchronous, so that a busy machine delays messages and does not drop them.
    with subprocess.Popen(
        [*command[:3], "--sync", *command[3:]], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as server:
        try:
            eventually(
                lambda: subprocess.run([program("jack_lsp")], capture_output=True).returncode == 0
            )
            yield mido.Backend("mido.backends.rtmidi/UNIX_JACK")
        finally:
            server.terminate()


class Synth:
    """A MIDI input that keeps what it is sent."""

    def __init__(self, jack):
        self.messages = []
        self.port = jack.open_input(
            "in", virtual=True, client_name="Synth", callback=self.messages.append
        )

    def sounding(self):
        notes = set()
        for message in list(self.messages):
            if message.is_cc(123):
                notes.clear()
            elif message.type.startswith("note"):
                (notes.add if message.type == "note_on" else notes.discard)(message.note)
        return notes

    def notes(self):
        played = (message for message in list(self.messages) if message.type.startswith("note"))
        return [(message.channel, message.note, message.velocity) for message in played]

    def classes(self):
        return {note % 12 for note in self.sounding()}


@pytest.fixture
def synth(jack):
    synth = Synth(jack)
    yield synth
    close_input(synth.port)
