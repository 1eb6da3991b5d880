import pytest
from mido import Message

from forechord import ForechordError
from forechord.engine.events import Button, DrumHit, Hold, KeyNote, MelodyNote, Sustain
from forechord.ports.midi_backend import choose
from forechord.ports.midi_routing import Router, parse_control, parse_role


@pytest.mark.parametrize(
    ("wanted", "names", "chosen"),
    [
        ("Keys 1", ["Keys 10", "Keys 1"], "Keys 1"),
        ("keys 1", ["P:Keys 10 20:0", "P:Keys 1 24:0"], "P:Keys 1 24:0"),
        ("nord", ["Through", "Nord Stage"], "Nord Stage"),
    ],
)
def test_a_port_by_name(wanted, names, chosen):
    assert choose(wanted, names) == chosen


@pytest.mark.parametrize(
    ("wanted", "names", "cause"),
    [
        ("Keys", ["Keys 10", "Keys 1"], "any of: Keys 10, Keys 1"),
        ("Keys 1", ["Keys 10"], "there are: Keys 10"),
    ],
)
def test_an_unclear_name_gets_a_list(wanted, names, cause):
    with pytest.raises(ForechordError, match=cause):
        choose(wanted, names)


def route(router, *messages):
    return [event for message in messages for event in router.route(message)]


def test_roles_by_channel_and_split_point():
    router = Router(map(parse_role, ["melody=ch2", "bass=below C3"]), {})
    notes = [
        Message("note_on", channel=channel, note=note)
        for channel, note in ((1, 40), (0, 47), (0, 48), (9, 36))
    ]
    assert route(router, *notes) == [
        MelodyNote(40, 64),
        KeyNote(47, 64, True),
        KeyNote(48, 64, False),
        DrumHit(36, 64),
    ]
    assert route(router, Message("control_change", control=123)) == [
        KeyNote(47, 0, True),
        KeyNote(48, 0, False),
    ]


def test_a_continuous_pedal_presses_once_and_a_mapped_note_is_not_heard():
    router = Router([], dict(map(parse_control, ["tap=soft", "hold=noteA0"])))
    pedal = [Message("control_change", control=67, value=value) for value in (20, 70, 127, 90, 0)]
    assert route(router, *pedal, Message("note_on", note=21), Message("note_off", note=21)) == [
        Button("tap"),
        Hold(True),
        Hold(False),
    ]


def controller(number, value, channel=0):
    return Message("control_change", channel=channel, control=number, value=value)


def test_resetting_the_controllers_lifts_every_pedal_of_that_channel():
    router = Router([], dict([parse_control("hold=sostenuto")]))
    assert route(router, controller(64, 127), controller(66, 127)) == [Sustain(True), Hold(True)]
    assert route(router, controller(121, 0, channel=1)) == []
    assert route(router, controller(121, 0)) == [Sustain(False), Hold(False)]
    assert route(router, controller(66, 127)) == [Hold(True)]


@pytest.mark.parametrize(
    ("role", "channel", "heard"),
    [
        ("keys=ch10", 9, [KeyNote(36, 64), KeyNote(36, 0)]),
        ("drums=ch11", 10, [DrumHit(36, 64)]),
        ("bass=belowC3", 9, [DrumHit(36, 64)]),
        ("ignore=ch10", 9, []),
        ("ignore", 9, []),
    ],
)
def test_roles_and_drums(role, channel, heard):
    hit = [Message(kind, channel=channel, note=36) for kind in ("note_on", "note_off")]
    assert route(Router([parse_role(role)], {}), *hit) == heard
