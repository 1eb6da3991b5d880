import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forechord.engine import events
from forechord.ports.osc_in import _MESSAGES, Also, read_packet
from forechord.ports.osc_packets import encode
from support import Rig, labels, replies_until

G7 = labels("G7")[0]


@pytest.mark.parametrize(
    ("message", "event"),
    [
        (["/beat"], events.Beat(0, None)),
        (["/beat", "G7"], events.Beat(0, G7)),
        (["/beat", 2.0, "G", 7.0], events.Beat(2, G7)),
        (["/chord", 43.0, 53.0, 59.0], events.ChordChange(G7)),
        (["/chord"], events.ChordChange(events.SILENCE)),
        (["/chord", "X"], events.ChordChange(events.UNKNOWN)),
        (["/meter", 3.0], events.Metre(3)),
        (["/sustain", 1], events.Sustain(True)),
        (["/sustain", 40], events.Sustain(False)),
        (["/melody", 60.2, 0.4], events.MelodyNote(60, 1)),
        (["/cue", "Route", 9.0], events.Cue("Route 9")),
    ],
)
def test_messages(message, event):
    (read,) = read_packet(encode(*message))
    assert (type(read), read) == (type(event), event)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (["/beat", -3], "not -3"),
        (["/tempo", float("nan")], "not nan"),
        (["/keys", 60], "expected pitch velocity"),
        (["/metre", 2.5], "whole"),
        (["/bet"], "'/bet'"),
    ],
)
def test_mistakes_name_the_value(message, cause):
    assert cause in read_packet(encode(*message))[-1].text


def bundle(*packets):
    return b"#bundle\0" + bytes(8) + b"".join(struct.pack(">i", len(p)) + p for p in packets)


LATIN_1 = "Cø7\0".encode("latin-1")
MIDI = b"\0\x90\x3c\x40"


@pytest.mark.parametrize(
    ("packet", "cause"),
    [
        (bundle(b"/chord\0\0,s\0\0" + LATIN_1, encode("/beat", 3)), "not UTF-8"),
        (bundle(b"/midi\0\0\0,m\0\0" + MIDI, encode("/beat", 3)), "has types"),
        (bundle(encode("/beat", 3), bundle(b"junk")), "not an OSC packet"),
        (bundle(encode("/beat", 3), encode("/chord", "C"))[:-4], "not an OSC packet"),
        (b"/beat\0\0\0,is\0\0\0\0\3" + LATIN_1, "not UTF-8"),
        (b"/beat\0\0\0,im\0\0\0\0\3" + MIDI, "has types"),
    ],
    ids=["latin-1", "midi", "junk", "cut short", "latin-1 in the beat", "midi in the beat"],
)
def test_a_beat_counts_whatever_comes_with_it(serve, packet, cause):
    daemon = serve()
    daemon.socket.sendto(packet, daemon.address)
    daemon.send("/cue", "the end")
    replies = replies_until(daemon, lambda reply: "--book" in str(reply))
    assert ["/heard", 0, 3, "N"] in replies
    assert any(address == "/error" and cause in str(words) for address, *words in replies)


def test_a_button_with_an_unreadable_value_is_not_pressed():
    (problem,) = read_packet(b"/reset\0\0,m\0\0" + MIDI)
    assert "has types" in problem.text


def test_deep_bundles_are_refused():
    packet = encode("/beat")
    for _ in range(2000):
        packet = bundle(packet)
    assert [type(event) for event in read_packet(packet)] == [events.Problem]


ADDRESS = st.sampled_from([f"/{name}" for name in ("beat", "chord", *_MESSAGES, *events.BUTTONS)])
WORDS = st.sampled_from(["bass", "key", "loop", "1-4", "mode", "density", "off", "auto", "notes"])
ARGUMENT = st.integers(-5, 200) | st.floats(width=32) | st.text("CGm7/#x", max_size=4) | WORDS


@given(
    ADDRESS,
    st.lists(ARGUMENT, max_size=4),
    st.integers(0, 60),
    st.binary(max_size=6),
    st.booleans(),
)
def test_any_packet_gives_inputs_or_errors_that_can_be_sent(address, arguments, cut, junk, damaged):
    packet, rig = encode(address, *arguments), Rig()
    for event in read_packet(
        packet[:cut] + junk + packet[cut + len(junk) :] if damaged else packet
    ):
        if isinstance(event, events.Problem):
            assert len(encode("/error", event.text)) < 400
        elif not isinstance(event, Also):
            rig.send(event)
