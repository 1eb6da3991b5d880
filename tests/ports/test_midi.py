"""The daemon, over real MIDI ports."""

import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from mido import Message

from forechord import offline
from forechord.engine.events import NoteOut, Settled
from forechord.ports.midi_device import close_input
from support import eventually, refusal

JACK = ("--midi-backend", "jack")
CHORUS = [chord for chord in ("C", "Am", "F", "G7") for _ in range(4)]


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
    daemon.send("/tempo", 20)  # or the clock would go quiet, and end the notes itself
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


def heard_in(take):
    """The notes that the engine took as played, which a replay gives exactly."""
    beats = (out for out in offline.replay(take, print) if isinstance(out, Settled))
    notes = {(note.onset, note.pitch): note for beat in beats for note in beat.notes}
    return list(notes.values())


@contextmanager
def listening(jack, name, answer):
    """A synth that calls `answer` with each note that it is sent."""
    port = jack.open_input(
        "in",
        virtual=True,
        client_name=name,
        callback=lambda message: message.type.startswith("note") and answer(message),
    )
    try:
        yield
    finally:
        close_input(port)


def jam(daemon, chords, beat_seconds=0.07):
    """Returns the errors."""
    replies = []
    for beat, chord in enumerate(chords):
        daemon.send("/beat", beat % 4 + 1, chord)
        time.sleep(beat_seconds)
        replies += iter(lambda: daemon.receive(0), None)
    return [text for address, text, *_ in replies if address == "/error"]


def finish(daemon):
    """Once the last notes have come through, one more beat takes them in."""
    time.sleep(0.5)
    daemon.send("/beat")
    daemon.process.terminate()
    daemon.process.wait()


def test_a_player_who_doubles_the_synth_for_ten_choruses_loses_no_note(
    serve, jack, piano, tmp_path
):
    """The hardest case: the same pitches and channel, in perfect time, at the synth's velocity."""
    struck = []

    def double(message):
        piano.send(message.copy(velocity=64) if message.type == "note_on" else message)
        struck.extend([message.note] * (message.type == "note_on"))

    take = tmp_path / "take"
    with listening(jack, "Organ", double):
        daemon = serve(*JACK, "--midi-in", "piano", "--midi-out", "organ", "--record", take)
        time.sleep(0.3)
        assert not jam(daemon, CHORUS * 10)
        daemon.send("/beat", 1, "N")
        daemon.send("/stop")
        time.sleep(0.5)
        played = list(struck)
        finish(daemon)
    assert len(played) > 150
    assert [note.pitch for note in heard_in(take)][: len(played)] == played


@pytest.mark.parametrize("route", ["MIDI", "OSC"])
def test_a_real_loop_is_cut_and_reported(serve, jack, piano, tmp_path, route):
    def thru(message):
        if route == "MIDI":
            piano.send(message)
        else:
            daemon.send("/keys", message.note, message.velocity)
        returned.append(message)

    take, returned = tmp_path / "take", []
    with listening(jack, "Thru", thru):
        daemon = serve(*JACK, "--midi-in", "piano", "--midi-out", "thru", "--record", take)
        time.sleep(0.3)
        errors = jam(daemon, CHORUS * 4)
        piano.send(Message("note_on", note=99))
        finish(daemon)
    assert errors and all("loop" in error for error in errors)
    heard = [note.pitch for note in heard_in(take)]
    assert 99 in heard and len(heard) < sum(message.type == "note_on" for message in returned) / 2


def test_what_the_synth_played_replays_exactly(serve, synth, tmp_path):
    clock = ("--clock", "internal", "--tempo", 400, "--midi-channel", 3)
    daemon = serve(*JACK, *clock, "--midi-out", "synth", "--record", tmp_path / "take")
    for beat, chord in enumerate(CHORUS):
        daemon.send("/chord", chord)
        daemon.wait("/heard", beat)
    daemon.process.terminate()
    daemon.process.wait()
    outputs = offline.replay(tmp_path / "take", print)
    again = [(out.channel - 1, out.pitch, out.velocity) for out in outputs if type(out) is NoteOut]
    assert len(again) > 30
    assert eventually(lambda: synth.notes() == again, seconds=5)


def test_start_up_and_panic_silence_what_a_killed_daemon_left(serve, synth):
    killed = serve(*JACK, "--midi-out", "synth")
    time.sleep(0.3)
    jam(killed, ["C7", "C7"])
    eventually(synth.sounding)
    killed.process.kill()
    daemon = serve(*JACK, "--midi-out", "synth")
    eventually(lambda: not synth.sounding(), seconds=5)
    synth.messages.append(Message("note_on", note=60))
    daemon.send("/panic")
    assert eventually(lambda: not synth.sounding(), seconds=5)


def test_a_first_time_user_is_told_what_to_do(serve, jack):
    daemon = serve(*JACK, "--midi-in", "virtual")
    assert "play in time" in daemon.printed("(waiting for clock.*)")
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
