import os
import pty
import signal
import socket
import subprocess
import sys
from select import select

import pytest

from forechord.client import Client
from forechord.formats.book import DEMO_TUNES
from forechord.ports.osc_packets import encode
from support import free_port, refusal


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_it_stops_cleanly_and_piped_output_is_plain(serve, stop):
    daemon = serve()
    daemon.send("/beat", 1, "\x1b[2J")
    daemon.wait("/error")
    daemon.process.send_signal(stop)
    printed, complaints = daemon.process.stdout.buffer.read(), daemon.process.stderr.read()
    assert (daemon.process.wait(), complaints) == (0, "")
    assert b"error: cannot read" in printed and b"\x1b" not in printed and b"\r" not in printed


@pytest.mark.parametrize(
    ("clock", "line"),
    [("internal", b"\r   2   1.3 400bpm     N"), ("tap", b"\n   0   1.1 400bpm 50% N")],
)
def test_a_terminal_shows_a_live_line(clock, line):
    port = free_port()
    ours, theirs = pty.openpty()
    command = [
        sys.executable,
        "-m",
        "forechord",
        "serve",
        "--listen",
        str(port),
        "--send",
        str(free_port()),
    ]
    options = ["--clock", clock, "--count-in", "0", "--tempo", "400"]
    with subprocess.Popen(
        command + options, stdout=theirs, env=os.environ | {"TERM": "xterm"}
    ) as daemon:
        shown = os.read(ours, 999) if select([ours], [], [], 60)[0] else b""
        if clock == "tap":  # one tap is a beat, but with no tempo yet
            with socket.socket(type=socket.SOCK_DGRAM) as sender:
                sender.sendto(encode("/tap"), ("127.0.0.1", port))
        while line not in shown and len(shown) < 5000 and select([ours], [], [], 10)[0]:
            shown += os.read(ours, 999)
        daemon.terminate()
    os.close(ours)
    os.close(theirs)
    assert line in shown


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--model", "missing.onnx"], "use recall, multiscale"),
        (["--model", __file__], "not a forechord model"),
        (["--send", "nine"], "write it like 127.0.0.1:9410"),
        (["--alphabet", "24"], "'25', '85', '169'"),
        (["--book", "nowhere"], "no file or folder nowhere"),
        (["--style", "polka"], "one of: auto, jazz, rock"),
        (["--clock", "midi"], "add --midi-in"),
        (["--midi-in", "No such piano"], "MIDI"),
        (["--record", f"{__file__}/take"], "cannot record"),
        (["--teach", "a.mid"], "add --dicy2"),
    ],
)
def test_a_mistake_is_one_line_with_the_fix(options, cause):
    assert cause in refusal("serve", "--listen", 0, *options)


def test_a_port_in_use_and_a_feedback_loop(serve):
    assert "--listen" in refusal("serve", "--listen", serve().address[1])
    port = free_port()
    assert "where the daemon listens" in refusal(
        "serve", "--listen", port, "--send", f"localhost:{port}"
    )


def test_a_config_file_gives_way_to_the_command_line(serve, tmp_path):
    (tmp_path / "book").mkdir()
    (tmp_path / "book" / "good.txt").write_text((DEMO_TUNES / "kettle-blues.txt").read_text())
    (tmp_path / "book" / "bad.txt").write_text("| C | Q7 |")
    (tmp_path / "gig.toml").write_text(
        'format = 1\nspelling = "jazz"\nalphabet = 25\nbook = "book"\nstage = false\n'
    )
    daemon = serve("--config", tmp_path / "gig.toml", "--alphabet", 85)
    assert "line 1" in daemon.printed(r"skipped .*bad.txt(.*)")
    daemon.send("/cue", "kettle")
    assert daemon.wait("/forecast")[3:] == ["Bb7"] * 4 + ["Eb7"] * 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("tempi = 90", "did you mean tempo"),
        ("tempo = 9", "--tempo"),
        ("tempo 9", "line 1"),
        ("format = 2", "upgrade"),
        ("count-in = false", "not true or false"),
        ("midi-out = true", "not true or false"),
    ],
)
def test_config_mistakes(tmp_path, text, cause):
    (tmp_path / "gig.toml").write_text(text)
    assert cause in refusal("serve", "--config", tmp_path / "gig.toml")


def test_the_daemon_never_imports_torch():
    guard = (
        "import sys; sys.modules.update(torch=None, onnx=None); from forechord.cli "
        "import main; main()"
    )
    with Client(program=("-c", guard, "serve")) as daemon:
        daemon.send("/beat", 1, "C")
        assert daemon.wait("/forecast", 0)
