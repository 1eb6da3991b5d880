import json
import resource
import time

import pytest
from mido import Message

from forechord.theory.voicings import close_voicing
from support import TRAM, eventually, forechord, replies_until


def replayed(path):
    lines = map(json.loads, forechord("replay", path, "--forecasts").stdout.splitlines())
    return [
        [line["beat"], line["revision"], *line["forecast"], *line["confidence"]] for line in lines
    ]


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_a_take_with_notes_a_dropout_and_revisions_replays_exactly(serve, jack, tmp_path, ending):
    with jack.open_output("out", virtual=True, client_name="Piano") as piano:
        daemon = serve(
            "--midi-backend", "jack", "--midi-in", "piano", "--record", tmp_path / "take"
        )
        time.sleep(0.3)
        piano.send(Message("start"))
        held, messages = [], []
        for beat, label in enumerate(TRAM.labels[:24:2]):
            for tick in range(24):
                if beat not in (5, 6):
                    piano.send(Message("clock"))
                if tick == 3:
                    for pitch in held:
                        piano.send(Message("note_off", note=pitch))
                    for pitch in (
                        held := [close_voicing(label)[0] - 12, *close_voicing(label)[1:]]
                    ):
                        piano.send(Message("note_on", note=pitch))
                time.sleep(0.012)
            messages += iter(lambda: daemon.receive(0), None)
        getattr(daemon.process, ending)()
        daemon.process.wait()
    messages += iter(lambda: daemon.receive(0), None)
    chords, chances = (
        [m[1:] for m in messages if m[0] == name] for name in ("/forecast", "/confidence")
    )
    live, again = [a + b[2:] for a, b in zip(chords, chances)], replayed(tmp_path / "take")
    assert any(m[:2] == ["/status", "coasting"] for m in messages) and any(row[1] for row in live)
    assert again == live[: len(again)] and len(again) >= len(live) - 4 * (ending == "kill")


def test_an_earlier_take_is_never_overwritten(serve, tmp_path):
    (tmp_path / "take.jsonl").write_text("precious")
    daemon = serve("--record", tmp_path / "take.jsonl")
    assert daemon.printed("recording to (.*)").endswith("take-2.jsonl")
    assert (tmp_path / "take.jsonl").read_text() == "precious"


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_a_full_disk_is_reported_and_the_music_goes_on(serve, tmp_path):
    daemon = serve("--record", tmp_path / "take")
    room = eventually(lambda: (tmp_path / "take").stat().st_size) + 300  # for a few beats
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (room, room))
    messages = []

    def play_a_beat():
        daemon.send("/beat", 0, "C")
        messages.extend(replies_until(daemon, lambda reply: reply[0] == "/pulse"))
        return any(m[0] == "/error" and "has stopped" in m[1] for m in messages)

    eventually(play_a_beat)
    last_beat = messages[-1][1]
    daemon.send("/beat")
    assert daemon.wait("/forecast", last_beat + 1)
    assert replayed(tmp_path / "take")
