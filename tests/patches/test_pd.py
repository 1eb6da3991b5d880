"""Pd's keyboard and Dicy2 patches, in the real program."""

import socket

import mido
import pytest

from forechord.ports.osc_packets import decode, encode
from patches.hosts import open_pd
from support import eventually, free_port

KEYBOARDS = ["forechord-keyboard.pd", "forechord-dicy2.pd"]
AUDIBLE = 50  # in Pd's decibels, where 100 is full scale and 0 is silence


class Script:
    """Stands where the daemon does, so that a test chooses each message and sees the patch's."""

    def __init__(self, own):
        self._socket, self.reply_port = own, free_port()
        own.bind(("127.0.0.1", 0))
        own.settimeout(20)
        self.port = own.getsockname()[1]

    def send(self, *message):
        self._socket.sendto(encode(*message), ("127.0.0.1", self.reply_port))

    def note(self, pitch, velocity, channel=1, name="chords"):
        self.send("/note", name, pitch, velocity, channel, 12.5)

    def receive(self):
        ((address, arguments),) = decode(self._socket.recv(65536))
        return [address, *arguments]


@pytest.fixture
def script():
    with socket.socket(type=socket.SOCK_DGRAM) as own:
        yield Script(own)


@pytest.fixture
def partner(script, tmp_path):
    """The Dicy2 patch, switched on, and with no click to be taken for a note."""
    with open_pd("forechord-dicy2.pd", tmp_path, script.port, script.reply_port) as pd:
        pd.send("forechord-click 0", "forechord-play 1")
        eventually(lambda: pd.lines("level"))
        yield pd


@pytest.mark.parametrize("name", KEYBOARDS)
def test_keys_and_clock_bring_back_a_chord_a_forecast_and_a_click(serve, tmp_path, name):
    port = free_port()
    daemon = serve("--send", port)
    with open_pd(name, tmp_path, daemon.address[1], port) as pd:
        pd.send("forechord-tempo 240", "forechord-metre 3", "forechord-play 1")
        pd.keys(55, 59, 62, 65)
        eventually(lambda: ("now", ["G:7"]) in pd.lines() and len(pd.lines("beat")) > 6)
        eventually(lambda: max(pd.numbers("level"))[0] > AUDIBLE)
        assert all(position == beat % 3 + 1 for beat, _, position, *_ in pd.numbers("beat"))
        assert len(pd.lines("beats")[-1][1]) == 8
        pd.send("forechord-play 0")
        eventually(lambda: "stopped" in pd.lines("status")[-1][1])


@pytest.mark.parametrize("name", KEYBOARDS)
def test_the_pedal_is_sent_as_midi_means_it(script, tmp_path, name):
    with open_pd(name, tmp_path, script.port, script.reply_port) as pd:
        for number, value, down in [(64, 1, 0), (64, 64, 1), (64, 63, 0), (121, 127, 0)]:
            pd.controller(number, value)
            assert script.receive() == ["/sustain", down]


def test_each_control_sends_its_setting_to_every_agent_or_the_named_one(script, tmp_path):
    modes = ["play", "off", "fours", "choruses", "answer"]
    numbers = {"register": -2, "density": 40, "continuity": 100, "channel": 16}
    with open_pd("forechord-dicy2.pd", tmp_path, script.port, script.reply_port) as pd:
        pd.send(*(f"click-{mode}" for mode in modes), "click-learn-0", "click-learn-1")
        pd.send(*(f"forechord-{setting} {value}" for setting, value in numbers.items()))
        pd.send("forechord-agent sax", "click-off", "forechord-all", "click-off")
        expected = [*(["mode", mode] for mode in modes), ["learn", 0], ["learn", 1]]
        expected += [*map(list, numbers.items()), ["mode", "off", "sax"], ["mode", "off"]]
        assert [script.receive() for _ in expected] == [["/agent", *words] for words in expected]


def assert_notes_sound_as_they_come(pd):
    """Goes by the order of Pd's own prints, so a busy machine can delay notes but not fail this.

    The meter prints every 12 ms of Pd's time. Two prints after a note starts there must be
    sound, and eight after the last one ends there must be none.
    """
    held, since, checked = 0, 0, set()
    for name, words in pd.lines("noteout|level"):
        if name == "noteout":
            held, since = held + (1 if float(words[1]) else -1), 0
        elif (since := since + 1) >= (2 if held else 8):
            assert (float(words[0]) > AUDIBLE) == bool(held)
            checked.add(bool(held))
    assert checked == {True, False}


def test_an_agents_notes_sound_at_their_pitch_and_go_to_midi(script, partner):
    for pitch, channel in ((60, 1), (67, 16)):
        script.note(pitch, 90, channel)
        eventually(lambda pitch=pitch: [pytest.approx(pitch, abs=0.5)] in partner.numbers("pitch"))
        script.note(pitch, 0, channel)
        eventually(partner.silent)
    assert partner.numbers("noteout") == [[60, 90, 1], [60, 0, 1], [67, 90, 16], [67, 0, 16]]
    assert partner.lines("note")[0][1] == ["chords", "60", "90", "1", "12.5"]
    assert_notes_sound_as_they_come(partner)


def test_two_agents_on_one_pitch_each_end_their_own_note(script, partner):
    script.note(60, 90, 1)
    script.note(60, 70, 2, "sax")
    script.note(60, 0, 2, "sax")
    eventually(lambda: len(partner.lines("noteout")) >= 3)
    assert partner.numbers("noteout")[:3] == [[60, 90, 1], [60, 70, 2], [60, 0, 2]]


@pytest.mark.parametrize(
    "end",
    [["forechord-play 0"], ["forechord-panic"], []],
    ids=["stop", "panic", "the daemon dies"],
)
def test_no_note_hangs(script, partner, end):
    def ended():
        if end:  # a living daemon, so that its silence cannot be what ends the note
            script.send("/status", "playing", "")
        return len(partner.lines("noteout")) == 2 and partner.silent()

    script.note(60, 90, 3)
    eventually(lambda: max(partner.numbers("level"))[0] > AUDIBLE)
    partner.send(*end)
    eventually(ended)
    assert partner.numbers("noteout") == [[60, 90, 3], [60, 0, 3]]


def test_the_daemons_agent_sounds_on_the_beat(serve, ports, tmp_path):
    """The memory has one short chord on each beat, so each must sound beside its beat's pulse."""
    track = mido.MidiTrack()
    for _ in range(16):
        track += [mido.Message("note_on", note=x, time=240 * (x == 48)) for x in (48, 64, 67)]
        track += [mido.Message("note_off", note=x, time=240 * (x == 48)) for x in (48, 64, 67)]
    track[0].time = 0
    mido.MidiFile(tracks=[track], ticks_per_beat=480).save(tmp_path / "c.mid")
    port = free_port()
    agent = "--dicy2", ports[0], "--dicy2-replies", ports[1]
    daemon = serve("--send", port, *agent, "--teach", tmp_path / "c.mid")
    daemon.wait("/health", "Agent", 1)
    with open_pd("forechord-dicy2.pd", tmp_path, daemon.address[1], port) as pd:
        pd.send("forechord-click 0", "forechord-play 1")
        pd.keys(51, 55, 58)
        eventually(lambda: len(pd.lines("noteout")) >= 36)
        pd.send("forechord-play 0")
        eventually(lambda: "stopped" in pd.lines("status")[-1][1] and pd.silent())
        assert_notes_sound_as_they_come(pd)
        assert len(pd.lines("note")) >= 36
        beat = -1
        for name, words in pd.lines("beat|note"):
            if name == "beat":
                beat = int(words[0])
            elif float(words[2]):
                # A beat's first notes may leave the daemon just ahead of its pulse.
                assert min(abs(float(words[4]) - near) for near in (beat, beat + 1)) < 0.25
