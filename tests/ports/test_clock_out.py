"""MIDI clock out, over real ports."""

import os
import subprocess
import time

import pytest
from mido import Message

from forechord import offline
from forechord.engine.events import ClockOut
from forechord.ports.midi_device import close_input
from support import eventually, program, refusal

JACK = ("--midi-backend", "jack")
CLOCK = ("clock", "start", "stop")


# Ask for ports before `serve`, so that the daemons go first: JACK can stall for seconds if a daemon
# lets go of a port just as that port's client closes.
@pytest.fixture
def cable(jack):
    """What is sent to Plug comes out of Socket."""
    with jack.open_output("out", virtual=True, client_name="Socket") as socket:
        plug = jack.open_input("in", virtual=True, client_name="Plug", callback=socket.send)
        yield
        close_input(plug)


def clock_in(messages):
    return [message.type for message in list(messages) if message.type in CLOCK]


def finish(daemon):
    daemon.process.terminate()
    assert daemon.process.wait() == 0


def test_notes_and_clock_share_a_port_and_the_clock_replays_exactly(serve, jack, synth, tmp_path):
    (tmp_path / "gig.toml").write_text('midi-out = "synth"\nclock-out = "Synth:in"\nrecord = true')
    daemon = serve(*JACK, "--config", tmp_path / "gig.toml", "--tempo", 300)
    assert sum(name.startswith("RtMidiOut") for name in jack.get_input_names()) == 1
    daemon.send("/chord", "C")
    daemon.send("/start")
    daemon.wait("/pulse", 6)
    finish(daemon)
    outputs = offline.replay(tmp_path / "take.jsonl", print)
    again = [out.message for out in outputs if type(out) is ClockOut]
    assert again[:98] == ["stop", *["clock"] * 96, "start"] and again[-1] == "stop"
    assert eventually(lambda: clock_in(synth.messages) == again, seconds=5) and synth.notes()


def test_a_port_for_the_clock_gets_nothing_else(serve, synth):
    daemon = serve(*JACK, "--clock-out", "synth", "--midi-out", "virtual")
    for position in (1, 2, 3):
        daemon.send("/beat", position, "C")
    daemon.send("/panic")
    expected = ["stop", "start", *["clock"] * 72, "stop"]
    assert eventually(lambda: sorted(m.type for m in list(synth.messages)) == sorted(expected))


def test_one_daemon_leads_another(cable, serve):
    led = serve(*JACK, "--midi-in", "socket", "--coast", 0)
    leader = serve(*JACK, "--clock-out", "plug", "--tempo", 240)
    leader.send("/start")
    given = [leader.wait("/pulse", beat)[1:5] for beat in range(10)]
    taken = [led.wait("/pulse")[1:5] for _ in range(10)]
    finish(leader)
    assert taken == given and led.wait("/status", "waiting for clock", "stopped")


def test_it_does_not_follow_itself(cable, piano, serve):
    """Bare ticks give way to any Start, so its own would take over if it were believed."""
    daemon = serve(*JACK, "--midi-in", "socket", "--midi-in", "piano", "--clock-out", "plug")
    time.sleep(0.3)
    for _ in range(5 * 24):
        piano.send(Message("clock"))
        time.sleep(0.008)
    replies = []
    while not replies or replies[-1][1:] != ["waiting for clock", "the midi clock went quiet"]:
        replies.append(daemon.wait())
        assert len(replies) < 500
    beats = [beat for address, beat, *_ in replies if address == "/pulse"]
    assert beats == list(range(len(beats))) and len(beats) >= 5


def test_gear_that_is_plugged_in_again_is_started_again(serve, jack):
    def plug_in():
        return jack.open_input("in", virtual=True, client_name="Drums", callback=heard.append)

    heard = []
    drums = plug_in()
    daemon = serve(*JACK, "--clock-out", "drums", "--clock", "internal", "--tempo", 300)
    eventually(lambda: "start" in clock_in(heard))
    close_input(drums)
    daemon.wait("/status", "device lost", "Drums:in")
    heard.clear()
    drums = plug_in()
    try:
        eventually(lambda: "start" in clock_in(heard))
        assert [kind for kind in clock_in(heard) if kind != "clock"] == ["stop", "start"]
        finish(daemon)
    finally:
        close_input(drums)


def test_a_long_run_of_ticks_is_not_held_up_by_a_busy_input(piano, synth, serve):
    daemon = serve(*JACK, "--midi-in", "piano", "--clock-out", "synth", "--clock", "osc")
    for beat in range(150):
        daemon.send("/beat")
        daemon.wait("/pulse", beat, seconds=4)  # a deadlock with JACK lasts five or more
        for _ in range(4):
            piano.send(Message("control_change", control=1, value=beat % 128))
            time.sleep(0.01)
    eventually(lambda: sum(message.type == "clock" for message in synth.messages) > 149 * 24)


def test_the_beat_outlives_the_jack_server(jack, serve, monkeypatch):
    name = f"forechord-doomed-{os.getpid()}"
    monkeypatch.setenv("JACK_DEFAULT_SERVER", name)
    command = [program("jackd"), "-n", name, "--no-realtime", "-d", "dummy"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            eventually(lambda: not subprocess.run(["jack_lsp"], capture_output=True).returncode)
            daemon = serve(*JACK, "--clock-out", "virtual")
        finally:
            server.terminate()
    for beat in range(120):  # more ticks than can queue for a dead server
        daemon.send("/beat")
        daemon.wait("/pulse", beat)
    assert daemon.wait("/status", "device lost") == ["/status", "device lost", "forechord out"]
    finish(daemon)


@pytest.mark.parametrize("others", [(), ("--midi-out", "synth")])
def test_a_wrong_name_lists_the_ports(synth, others):
    options = ("--listen", 0, *JACK, *others, "--clock-out", "Organ")
    assert "there are: Synth:in" in refusal("serve", *options)
