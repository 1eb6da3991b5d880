"""The Pd and SuperCollider patches, in the real programs, against a real daemon."""

import os
import re
import tempfile
from pathlib import Path

from patches.hosts import PATCHES, open_pd, running
from support import eventually, free_port, program


def test_the_pd_help_patch(serve, tmp_path):
    clicks = ["beat-1-Dm7", "beat-3-G7", "reset", "chord-60-63-67", "bang", "chord-Xyz"]
    port = free_port()
    daemon = serve("--send", port)
    with open_pd("forechord-help.pd", tmp_path, daemon.address[1], port, errors=["Xyz"]) as pd:
        pd.send(*(f"click-{words}" for words in clicks))
        eventually(lambda: "'Xyz'" in pd.log())
    assert [chord for _, (chord,) in pd.lines("now")][:4] == ["D:min7", "G:7", "C:min", "C:min"]
    assert re.search(r"beats: list( \w+:\w+){8}\n", pd.log())


def test_the_pd_example_learns_its_tune_and_makes_sound(serve, tmp_path):
    port, faster = free_port(), ("metro 400", "metro 60")
    daemon = serve("--send", port)
    with open_pd("forechord-example.pd", tmp_path, daemon.address[1], port, faster) as pd:
        pd.send("forechord-play 1")
        eventually(lambda: "beats: list F:min7 F:min7 Bb:7 Bb:7 E:min7 E:min7 A:7 A:7" in pd.log())
    assert max(pd.numbers("level"))[0] > 60


def test_the_supercollider_example(serve):
    sclang, port = program("sclang"), free_port()
    daemon = serve("--send", port)
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        home.chmod(0o777)
        text = (PATCHES / "supercollider" / "forechord.scd").read_text()
        (home / "a.scd").write_text(
            text.replace("9410", str(daemon.address[1])).replace("= 0.4", "= 0.05")
        )
        environment = {"PATH": os.environ["PATH"], "HOME": name, "QT_QPA_PLATFORM": "offscreen"}
        user = "nobody" if os.geteuid() == 0 else None  # sclang refuses to run as root
        with running(
            [sclang, "-u", str(port), home / "a.scd"],
            home / "log",
            env=environment,
            user=user,
            cwd=home,
        ):
            expected = "next F:min7 F:min7 Bb:7 Bb:7 E:min7 E:min7 A:7 A:7"
            eventually(lambda: expected in (home / "log").read_text(), seconds=60)
        assert "ERROR" not in (home / "log").read_text()
