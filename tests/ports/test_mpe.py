"""Channel 10 from an MPE keyboard, and from a drummer."""

import time
from itertools import cycle

import mido
import pytest
from mido import Message

from forechord.engine.events import KeyNote
from forechord.formats.midi import read_midi
from forechord.ports.midi_routing import Router

TRIADS = [(60, 64, 67), (57, 60, 64), (53, 57, 60), (55, 59, 62)] * 4


def zone(manager, size):
    values = ((101, 0), (100, 6), (6, size))
    return [Message("control_change", channel=manager, control=n, value=v) for n, v in values]


def played(channels, expression=False):
    """Each note on the next of these channels, which count from 1."""
    messages, channels = [], cycle(channels)
    for triad in TRIADS:
        notes = [(next(channels) - 1, pitch) for pitch in triad]
        for channel, pitch in notes:
            if expression:
                messages += [
                    Message(kind, channel=channel) for kind in ("pitchwheel", "aftertouch")
                ]
            messages.append(Message("note_on", channel=channel, note=pitch))
        messages += [Message("note_off", channel=on, note=pitch, time=160) for on, pitch in notes]
    return messages


def routed(messages):
    router = Router([], {})
    return [event for message in messages for event in router.route(message)]


def saved(path, messages):
    mido.MidiFile(type=0, tracks=[mido.MidiTrack(messages)]).save(path)
    return read_midi(path)


KEYBOARDS = {
    "undeclared": played(range(2, 17)),
    "upper zone": played(range(15, 0, -1)),
    "joined late": played([9, 10, *range(11, 17), *range(2, 9)]),
    "least recently used": played([4, 13, 2, 7, 16, 10, 5, 11, 3, 9, 14, 6, 15, 8, 12]),
    "declared": zone(0, 15) + played([10, 2, 3]),
    "declared upper zone": zone(15, 6) + played([10, 15, 14]),
    "with expression": played([10, 2, 3], expression=True),
}


@pytest.mark.parametrize("keyboard", KEYBOARDS)
def test_every_note_of_an_mpe_keyboard_is_heard_and_released(keyboard):
    expected = [KeyNote(p, velocity) for triad in TRIADS for velocity in (64, 0) for p in triad]
    assert routed(KEYBOARDS[keyboard]) == expected


@pytest.mark.parametrize("keyboard", KEYBOARDS)
def test_a_file_from_an_mpe_keyboard_is_one_part(tmp_path, keyboard):
    (part,) = saved(tmp_path / "a.mid", KEYBOARDS[keyboard]).parts
    assert [note.pitch for note in part.notes] == [pitch for triad in TRIADS for pitch in triad]


def test_the_daemon_hears_a_chord_whose_seventh_is_on_channel_10(serve, jack):
    with jack.open_output("out", virtual=True, client_name="Expressive") as keyboard:
        daemon = serve("--midi-backend", "jack", "--midi-in", "Expressive")
        time.sleep(0.3)  # for JACK to connect the ports
        for channel, pitch in enumerate((57, 60, 64, 67), 6):
            keyboard.send(Message("note_on", channel=channel, note=pitch))
        assert daemon.wait("/heard", -1, 1, "A:min7")


def struck(*channels):
    return [Message("note_on", channel=c - 1, note=36 if c == 10 else 60, time=9) for c in channels]


BANDS = {
    "drums alone": struck(*[10] * 8),
    "a trio": struck(*[1, 2, 10] * 8),
    "a big band": struck(*[1, 1, 1, 2, 3, 4, 5, 9, 10, 10] * 4),
    "pads with pressure": [Message("aftertouch", channel=9, value=9), *struck(10)] * 4,
    "beside a small zone": zone(0, 8) + struck(*range(2, 11)),
    "after a zone is closed": zone(0, 15) + zone(0, 0) + struck(10, 10),
}


@pytest.mark.parametrize("band", BANDS)
def test_drums_are_hits_and_never_chords(tmp_path, band):
    hits = sum(m.type == "note_on" and m.channel == 9 for m in BANDS[band])
    drums = [event for event in routed(BANDS[band]) if event.pitch == 36]
    assert [type(event).__name__ for event in drums] == ["DrumHit"] * hits
    piece = saved(tmp_path / "a.mid", BANDS[band] + struck(1))
    assert len(piece.drums) == hits
    assert {note.pitch for part in piece.parts for note in part.notes} == {60}
