import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forechord.engine import events
from forechord.ports.osc_in import Also, read_packet
from forechord.ports.osc_packets import encode
from support import Rig, labels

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


def test_deep_bundles_are_refused():
    packet = encode("/beat")
    for _ in range(2000):
        packet = b"#bundle\0" + bytes(8) + struct.pack(">i", len(packet)) + packet
    assert [type(event) for event in read_packet(packet)] == [events.Problem]


ADDRESS = st.sampled_from(
    [
        "/beat",
        "/chord",
        "/keys",
        "/sustain",
        "/metre",
        "/tempo",
        "/hold",
        "/cue",
        "/jump",
        "/also",
        "/tap",
    ]
)
ARGUMENT = st.integers(-5, 200) | st.floats(width=32) | st.text("CGm7/#x", max_size=4)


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
