"""Options and surroundings that a daemon meets on a real machine."""

import os
import re
import shutil
import subprocess
import sys
from urllib.request import urlopen

import pytest

from forechord.client import Client
from forechord.formats.book import DEMO_TUNES
from forechord.ports import udp
from forechord.ports.osc_packets import encode
from support import ROOT, eventually, forechord, free_port


def news(daemon):
    """All that it printed, once it has answered a beat and stopped."""
    daemon.send("/beat", 1, "C")
    daemon.wait("/forecast", 0)
    daemon.process.terminate()
    return daemon.process.stdout.read()


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.*"))


@pytest.mark.parametrize(
    ("value", "takes"),
    [
        ('"takes/gig.jsonl"', ["takes/gig.jsonl"]),
        ('"takes/"', ["takes/take.jsonl"]),
        ("true", ["take.jsonl"]),
        ("false", []),
    ],
)
def test_record_in_a_config(serve, tmp_path, value, takes):
    (tmp_path / "gig.toml").write_text(f"record = {value}\nset-list = false\nmidi-out = false")
    said = news(serve("--config", tmp_path / "gig.toml"))
    assert files_in(tmp_path) == ["gig.toml", *takes]
    assert ("recording to" in said) == bool(takes)


def test_recording_to_a_folder_makes_a_new_take_each_time(serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        news(serve("--record", "."))
    assert files_in(tmp_path) == ["take-2.jsonl", "take.jsonl"]
    assert "Tune 1: 1 beats" in forechord("replay", "take-2.jsonl").stdout


def test_a_take_with_no_room_for_its_first_line_is_not_left_behind(tmp_path):
    limited = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20)); "
        "from forechord.cli import main; main()"
    )
    with Client("--record", str(tmp_path / "a.jsonl"), program=("-c", limited, "serve")) as daemon:
        daemon.send("/beat", 1, "C")
        assert daemon.wait("/forecast", 0)
    assert files_in(tmp_path) == []


def test_an_address_for_the_page_asks_for_the_page(serve):
    daemon = serve("--stage-listen", "127.0.0.1:0")
    daemon.send("/chord", "Q")  # so that it prints something in any case
    link = daemon.printed(r"(?:stage page|error): (.*)")
    with urlopen(link) as page:
        assert b"forechord" in page.read()


@pytest.mark.parametrize(
    ("config", "options", "served"),
    [
        ("stage-listen = 0", [], True),
        ("stage-listen = 0\nstage = false", [], False),
        ("stage-listen = 0", ["--no-stage"], False),
        ("stage = false", ["--stage-listen", "0"], True),
    ],
)
def test_the_page_can_be_switched_off_and_keep_its_address(
    serve, tmp_path, config, options, served
):
    (tmp_path / "gig.toml").write_text(config)
    assert ("stage page" in news(serve("--config", tmp_path / "gig.toml", *options))) == served


@pytest.mark.parametrize("closed", [">&-", "<&- >&- 2>&-"])
def test_it_serves_with_its_standard_streams_closed(closed):
    (replies,) = udp.listen(udp.Address("127.0.0.1", 0), "--send")
    port = free_port()
    options = ["--listen", str(port), "--send", str(udp.bound_address(replies))]
    command = [sys.executable, "-m", "forechord", "serve", *options]
    with replies, subprocess.Popen(["sh", "-c", f'exec "$@" {closed}', "sh", *command]) as daemon:
        try:
            replies.settimeout(20)
            replies.recv(999)  # its first status
            replies.sendto(encode("/beat", 1, "C"), ("127.0.0.1", port))
            eventually(lambda: replies.recv(999).startswith(b"/forecast\0"))
        finally:
            daemon.terminate()
    assert daemon.returncode == 0


LATIN_1 = os.fsdecode("Café Noir".encode("latin-1"))


def test_a_chart_with_a_latin_1_file_name_is_cued_and_followed(serve, tmp_path):
    (tmp_path / f"{LATIN_1}.txt").write_text("| Dm7 | G7 | Cmaj7 | A7 |")
    daemon = serve("--book", tmp_path)
    daemon.send("/cue", "noir")
    assert daemon.wait("/tune")[1] == "Caf? Noir"
    assert "error" not in news(daemon)


def test_files_with_latin_1_names_give_reports_and_charts(tmp_path):
    folder = shutil.copytree(ROOT / "tests" / "released", tmp_path / "work")
    (folder / "take.jsonl").rename(folder / f"{LATIN_1}.jsonl")
    (folder / "low-tide.mid").rename(folder / f"{LATIN_1}.mid")
    forechord("replay", f"{LATIN_1}.jsonl", "--report", "a.html", cwd=folder)
    forechord("harmonise", f"{LATIN_1}.mid", "--out", "a.txt", cwd=folder)
    assert all("Caf? Noir" in (folder / name).read_text("utf-8") for name in ("a.html", "a.txt"))


def test_a_set_list_as_a_band_writes_it(serve, tmp_path):
    lines = ["Set 1", "-----", "Kettle Blues (Bb)", "No Such Tune", "3\tPaper Lantern", "Break"]
    (tmp_path / "set.txt").write_text("\n".join([*lines, "Encore: last tram home"]))
    daemon = serve("--book", DEMO_TUNES, "--set-list", tmp_path / "set.txt")
    for title in ("Kettle Blues", "Paper Lantern", "Last Tram Home"):
        daemon.send("/next")
        assert daemon.wait("/tune")[1] == title
    daemon.send("/next")
    assert "no next tune" in daemon.wait("/error")[1]
    skipped = re.findall(r"skipped '(.*?)' in the set list", news(daemon))
    assert skipped == ["Set 1", "-----", "No Such Tune", "Break"]
