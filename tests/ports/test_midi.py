"""The daemon, over real MIDI ports."""

import subprocess
import sys
import time

import pytest
from mido import Message

from forechord.ports.midi_device import close_input
from support import eventually, refusal

JACK = ("--midi-backend", "jack")


@pytest.fixture
def piano(jack):
    with jack.open_output("out", virtual=True, client_name="Piano") as port:
        yield port


def beat(port, *pitches):
    for pitch in pitches:
        port.send(Message("note_on", note=pitch))
    for _ in range(24):
        port.send(Message("clock"))
        time.sleep(0.004)


def test_notes_and_clock_in_forecasts_out(serve, piano, synth):
    daemon = serve(*JACK, "--midi-in", "piano", "--midi-out", "synth", "--coast", 0)
    time.sleep(0.3)
    piano.send(Message("start"))
    beat(piano, 43, 53, 59)
    assert daemon.wait("/forecast", 0, 0)[3] == "G:7"
    beat(piano)
    assert daemon.wait("/heard", 1) == ["/heard", 1, 2, "G:7"]
    eventually(lambda: synth.classes() == {7, 11, 2, 5})
    piano.send(Message("stop"))
    daemon.wait("/status", "waiting for clock", "stopped")
    eventually(lambda: not synth.sounding())


@pytest.mark.parametrize("ending", ["panic", "exit"])
def test_no_stuck_notes(serve, synth, ending):
    daemon = serve(*JACK, "--midi-out", "synth")
    time.sleep(0.3)
    for position in (1, 2):
        daemon.send("/beat", position, "C")
    eventually(lambda: synth.classes() == {0, 4, 7})
    daemon.send("/panic") if ending == "panic" else daemon.process.terminate()
    assert eventually(lambda: not synth.sounding(), seconds=3)


def test_it_exits_while_messages_are_pouring_in(serve, piano):
    daemon = serve(*JACK, "--midi-in", "piano")
    beat(piano)
    daemon.process.terminate()
    eventually(lambda: beat(piano) or daemon.process.poll() == 0, seconds=8)
    assert not daemon.process.stderr.read()


def test_an_unplugged_port_is_reported_cleared_and_reopened(serve, jack):
    with jack.open_output("out", virtual=True, client_name="Piano") as piano:
        daemon = serve(*JACK, "--midi-in", "piano")
        time.sleep(0.3)
        for pitch in (60, 64, 67):
            piano.send(Message("note_on", note=pitch))
        daemon.wait("/heard", -1, 1, "C:maj")
    daemon.wait("/status", "device lost", "Piano:out")
    with jack.open_output("out", virtual=True, client_name="Piano") as piano:
        daemon.wait("/status", "waiting for clock")
        time.sleep(0.3)
        for pitch in (54, 58, 61):
            piano.send(Message("note_on", note=pitch))
        assert daemon.wait("/heard", -1, 1, "Gb:maj")


def test_a_synth_may_vanish_and_return(serve, jack):
    def plug_in():
        return jack.open_input("in", virtual=True, client_name="Organ", callback=heard.append)

    heard = []
    organ = plug_in()
    daemon = serve(*JACK, "--midi-out", "organ")
    close_input(organ)
    daemon.wait("/status", "device lost")
    daemon.send("/beat", 1, "C")
    organ = plug_in()
    try:
        daemon.wait("/health", "MIDI out Organ:in", 1)
        time.sleep(0.3)
        daemon.send("/beat", 1, "C")
        assert eventually(lambda: any(message.type == "note_on" for message in heard))
    finally:
        close_input(organ)


def test_it_does_not_listen_to_itself(serve, jack, piano, tmp_path):
    echoed = []
    thru = jack.open_input(
        "in", virtual=True, client_name="Thru", callback=lambda m: (echoed.append(m), piano.send(m))
    )
    try:
        daemon = serve(
            *JACK, "--midi-in", "piano", "--midi-out", "thru", "--record", tmp_path / "take"
        )
        time.sleep(0.3)
        for position in (1, 2):
            daemon.send("/beat", position, "C")
        eventually(lambda: len(echoed) == 4)
        piano.send(Message("note_on", note=99))
        eventually(lambda: '"KeyNote",99' in (tmp_path / "take").read_text())
        assert (tmp_path / "take").read_text().count("KeyNote") == 1
    finally:
        close_input(thru)


def test_a_first_time_user_is_told_what_to_do(serve, jack):
    daemon = serve(*JACK, "--midi-in", "virtual")
    assert "--clock internal" in daemon.printed("(waiting for clock.*)")
    assert "forechord:forechord in" in jack.get_output_names()


def test_a_wrong_name_lists_the_ports(piano):
    assert "there are: Piano:out" in refusal("serve", "--listen", 0, *JACK, "--midi-in", "Organ")


def test_doctor_sees_notes_and_clock(piano):
    command = [
        sys.executable,
        "-u",
        "-m",
        "forechord",
        "doctor",
        "--listen",
        "0",
        *JACK,
        "--seconds",
        "1.5",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as doctor:
        next(line for line in doctor.stdout if "Watching" in line)
        time.sleep(0.2)
        beat(piano, 60, 64)
        assert "Piano:out: 2 notes on channel 1, clock at" in doctor.stdout.read()
