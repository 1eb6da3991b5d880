import pytest

from forechord.ports.midi_device import close_input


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
                notes = {(channel, note) for channel, note in notes if channel != message.channel}
            elif message.type.startswith("note"):
                key = (message.channel, message.note)
                (notes.add if message.type == "note_on" else notes.discard)(key)
        return {note for _, note in notes}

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


@pytest.fixture
def piano(jack):
    with jack.open_output("out", virtual=True, client_name="Piano") as port:
        yield port
