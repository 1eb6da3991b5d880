"""The daemon, over real sockets."""

import signal
import socket
import struct
import subprocess
import time

import pytest
from pythonosc.osc_message_builder import OscMessageBuilder

from forechord.ports.osc_packets import decode, encode
from support import TRAM, eventually, free_port, names, program, replies_until


def typed(address, tag, value):
    builder = OscMessageBuilder(address)
    builder.add_arg(value, tag)
    return builder.build().dgram


def test_a_beat_is_answered_forecast_first_with_plain_types(serve):
    daemon = serve()
    daemon.wait("/status", "waiting for clock")
    daemon.send("/beat", 1, "Bbmaj7")
    daemon.socket.settimeout(5)
    packets = [
        packet
        for packet in (daemon.socket.recv(4096) for _ in range(5))
        if b"/status" not in packet
    ]
    assert packets[0].startswith(b"/forecast\0\0\0,iissssssss\0")
    assert packets[1].startswith(b"/confidence\0,iiffffffff\0")
    assert decode(packets[2]) == [("/heard", [0, 1, "Bb:maj7"])]


@pytest.mark.parametrize(
    ("options", "heard"),
    [
        (["--spelling", "jazz"], "Bbm7"),
        (["--alphabet", 25], "Bb:min"),
        (["--model", "multiscale", "--alphabet", 85], "Bb:min7"),
    ],
)
def test_options(serve, options, heard):
    daemon = serve(*options)
    daemon.send("/beat", 1, "A#m9")
    assert daemon.wait("/forecast")[3] == daemon.wait("/heard")[3] == heard


def test_each_beat_has_one_pulse_and_a_revision_has_none(serve):
    daemon = serve("--metre", 3)
    for message in (["/tempo", 20], ["/beat", 3, "C"], ["/chord", "F"], ["/hold", 1]):
        daemon.send(*message)
    for message in (["/tempo", 90], ["/beat"], ["/stop"]):
        daemon.send(*message)
    replies = replies_until(daemon, lambda reply: reply[1:] == ["waiting for clock", "stopped"])
    assert [reply[1:] for reply in replies if reply[0] == "/pulse"] == [
        [0, 1, 3, 3, 20, 1, 0],
        [1, 1, 3, 3, 90, 1, 1],
    ]
    order = [address for address, *_ in replies if address in ("/forecast", "/pulse")]
    assert order == ["/forecast", "/pulse", "/forecast", "/forecast", "/pulse"]


def test_pulses_count_in_and_say_how_sure_they_are(serve):
    daemon = serve("--tempo", 400, "--metre", 2)
    daemon.send("/tap")
    assert daemon.wait("/pulse") == ["/pulse", 0, 1, 1, 2, 400, 0.5, 0]
    daemon.send("/reset")
    daemon.send("/start")
    places = [daemon.wait("/pulse")[1:4] for _ in range(3)]
    assert places == [[-2, 0, 1], [-1, 0, 2], [0, 1, 1]]


def test_number_types_are_alike(serve):
    daemon, replies = serve(), []
    for tag, value in (("i", 3), ("f", 3.0), ("d", 3.0), ("h", 3)):
        daemon.send("/reset")
        daemon.send("/chord", "G", 7.0)
        daemon.socket.sendto(typed("/beat", tag, value), daemon.address)
        replies.append((daemon.wait("/confidence", 0), daemon.wait("/heard", 0)))
    assert replies == replies[:1] * 4 and replies[0][1] == ["/heard", 0, 3, "G:7"]


def test_a_bundle_from_the_future_is_answered_at_once(serve):
    daemon, inner = serve(), encode("/beat", 1, "C")
    stamp = struct.pack(">II", (int(time.time()) + 2208988800 + 3600) % 2**32, 0)
    daemon.socket.sendto(
        b"#bundle\0" + stamp + struct.pack(">i", len(inner)) + inner, daemon.address
    )
    daemon.send("/beat", 2, "F")
    assert [daemon.wait("/heard")[1:] for _ in range(2)] == [[0, 1, "C:maj"], [1, 2, "F:maj"]]


def test_a_button_fires_once(serve):
    daemon = serve()
    for message in (["/beat"], ["/reset", 1.0], ["/beat"], ["/reset", 0.0], ["/beat"]):
        daemon.send(*message)
    assert [daemon.wait("/forecast")[1] for _ in range(3)] == [0, 0, 1]


def test_an_unreadable_chord_is_reported_and_the_beat_counts(serve):
    daemon = serve()
    daemon.send("/beat", 1, "Hx9")
    assert len(daemon.wait("/forecast", 0, 0)) == 11
    assert "'Hx9'" in daemon.wait("/error")[1]


def test_extras_on_request(serve):
    daemon = serve("--also", "alternatives")
    daemon.send("/also", "distribution")
    daemon.send("/also", "notes")
    daemon.send("/beat", 1, 60, 64, 67)
    assert daemon.wait("/alternatives", 0, 0, 1)[4] == "C:maj"
    assert sum(daemon.wait("/distribution", 0, 0, 1)[4:]) == pytest.approx(1, abs=1e-3)
    assert daemon.wait("/notes", 0, 0, 1)[4:] == [48, 52, 55]


def test_a_receiver_may_vanish_and_return(serve):
    port = free_port()
    daemon = serve("--send", port)
    for beat in range(4):
        daemon.send("/beat", 0, "C")
        daemon.wait("/heard", beat)
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", port))
        receiver.settimeout(5)
        daemon.send("/beat", 0, "C")
        forecast = eventually(lambda: dict(decode(receiver.recv(999))).get("/forecast"))
        assert forecast[:2] == [4, 0]


def test_it_listens_on_every_address_of_localhost(serve):
    port = free_port()
    daemon = serve("--listen", f"localhost:{port}")
    for beat, (family, *_, address) in enumerate(
        socket.getaddrinfo("localhost", port, type=socket.SOCK_DGRAM)
    ):
        with socket.socket(family, socket.SOCK_DGRAM) as sender:
            sender.sendto(encode("/beat"), address)
        assert daemon.wait("/forecast")[1] == beat


@pytest.mark.parametrize(
    "noise",
    [
        b"\xff" * 64,
        encode("/nowhere", 1),
        encode("/chord", "??"),
        encode("/keys", 60, 80),
        encode("/melody", 61, 80),
    ],
)
def test_floods_do_not_starve_the_beat(serve, noise):
    daemon, errors = serve(), 0
    for beat, chord in enumerate(names(TRAM)[:32]):
        for _ in range(150):
            daemon.socket.sendto(noise, daemon.address)
        daemon.send("/beat", 0, chord)
        replies = replies_until(daemon, lambda got, beat=beat: got[:3] == ["/forecast", beat, 0])
        errors += sum(reply[0] == "/error" for reply in replies)
    assert errors < 200


def test_the_internal_clock_plays_by_itself(serve):
    daemon = serve("--clock", "internal", "--tempo", 400, "--metre", 3)
    assert [daemon.wait("/countin")[1] for _ in range(3)] == [3, 2, 1]
    assert [daemon.wait("/heard")[1:3] for _ in range(4)] == [[0, 1], [1, 2], [2, 3], [3, 1]]


def test_liblo(serve, tmp_path):
    port, dump = free_port(), tmp_path / "dump"
    with (
        dump.open("w") as file,
        subprocess.Popen([program("oscdump"), "-L", str(port)], stdout=file) as listener,
    ):
        try:
            daemon = serve("--send", port)
            eventually(lambda: "/status" in dump.read_text())
            subprocess.run(
                [
                    program("oscsend"),
                    "localhost",
                    str(daemon.address[1]),
                    "/beat",
                    "is",
                    "1",
                    "Dm7",
                ],
                check=True,
            )
            assert eventually(lambda: '/forecast iissssssss 0 0 "D:min7"' in dump.read_text())
        finally:
            listener.kill()


def send_once(daemon, *message):
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        sender.sendto(encode(*message), daemon.address)


def test_two_programs_that_both_send_beats_are_reported(serve):
    daemon = serve()
    with socket.socket(type=socket.SOCK_DGRAM) as other:
        for _ in range(4):
            daemon.send("/beat")
            other.sendto(encode("/beat"), daemon.address)
    assert "two programs are sending /beat" in daemon.wait("/error")[1]


def test_a_sender_with_a_new_port_for_each_message_is_one_player(serve):
    daemon, replies = serve(), []
    for chord in [(60, 64, 67), (54, 58, 61)] * 4:
        for pitch in chord:
            send_once(daemon, "/keys", pitch, 80)
        send_once(daemon, "/beat")
        replies += replies_until(daemon, lambda reply: reply[0] == "/key")
        for pitch in chord:
            send_once(daemon, "/keys", pitch, 0)
    heard = {beat: chord for _, beat, _, chord in (r for r in replies if r[0] == "/heard")}
    assert [heard[beat] for beat in range(8)] == ["C:maj", "Gb:maj"] * 4
    assert not [reply for reply in replies if reply[0] == "/error"]


def test_a_frozen_daemon_answers_only_the_last_of_the_beats_that_piled_up(serve):
    daemon = serve()
    daemon.send("/beat", 0, "C")
    daemon.wait("/key")
    daemon.process.send_signal(signal.SIGSTOP)
    time.sleep(2.5)
    for _ in range(10):
        daemon.send("/beat", 0, "F")
    daemon.process.send_signal(signal.SIGCONT)
    assert daemon.wait("/forecast")[1:3] == [10, 0]
    assert daemon.wait("/heard")[1:] == [10, 3, "F:maj"]
