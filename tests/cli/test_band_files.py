import json

import mido
import pytest

from forechord.formats.book import DEMO_TUNES
from forechord.formats.midi import read_midi
from forechord.theory.voicings import close_voicing
from support import TRAM, forechord, refusal


@pytest.fixture
def take(tmp_path):
    """In format 1, with no band, and slowing down."""
    settings = {"model": "recall", "style": "jazz", "book": [], "set_list": None, "engine": {}}
    rows, time = [], 50.0
    for beat, (label, position, _) in enumerate(TRAM.beats[:32]):
        period = 0.4 + beat / 200
        rows.append([time, "Beat", position, None])
        for at, velocity in ((0.01, 80), (0.9 * period, 0)):
            rows += [[time + at, "KeyNote", x, velocity, False] for x in close_voicing(label)]
        time += period
    lines = [{"forechord": "recording", "format": 1, "settings": settings}, *rows]
    (tmp_path / "take.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return tmp_path / "take.jsonl"


def notes(*arguments):
    return list(map(json.loads, forechord(*arguments, "--notes").stdout.splitlines()))


def test_an_old_take_is_given_a_band_and_written_a_track_each(take):
    out = take.with_suffix(".mid")
    played = notes("replay", take, "--band", "swing", "--out", out)
    file, piece = mido.MidiFile(out), read_midi(out)
    assert {track.name for track in file.tracks} == {"Tempo", "Player", "Bass", "Drums", "Comping"}
    assert set(piece.bars) == {4}
    player, bass = (next(p for p in piece.parts if p.name == name) for name in ("Player", "Bass"))
    assert all(note.start % 1 < 0.04 for note in player.notes)
    heard = [(50 + piece.seconds(note.start), note.pitch) for note in bass.notes]
    meant = [(note["time"], note["pitch"]) for note in played if note["part"] == "bass"]
    assert sum(heard, ()) == pytest.approx(sum(meant, ()), abs=0.002) and len(meant) > 24
    assert "already exists" in refusal("replay", take, "--band", "swing", "--out", out)


def test_a_take_of_a_chart_in_six_eight_is_written_in_six_eight(tmp_path):
    (chart := tmp_path / "jig.txt").write_text("Title: Jig\nTime: 6/8\n| G | C | D | G |")
    engine = {"cue": "Jig"}
    settings = {"model": "recall", "style": "jazz", "book": [str(chart)], "set_list": None}
    header = {"forechord": "recording", "format": 2, "settings": settings | {"engine": engine}}
    rows = [[50 + 0.6 * beat, "Beat", 0, None] for beat in range(8)]
    (take := tmp_path / "take.jsonl").write_text("\n".join(map(json.dumps, [header, *rows])) + "\n")
    played = notes("replay", take, "--band", "pop", "--out", out := tmp_path / "take.mid")
    (signature,) = (x for x in mido.MidiFile(out) if x.type == "time_signature")
    assert (signature.numerator, signature.denominator) == (6, 8)
    piece = read_midi(out)
    bass = next(part for part in piece.parts if part.name == "Bass")
    meant = [note["time"] for note in played if note["part"] == "bass"]
    assert [50 + piece.seconds(note.start) for note in bass.notes] == pytest.approx(
        meant, abs=0.002
    )
    assert piece.seconds(4) == pytest.approx(2.4, abs=0.002) and len(meant) > 3


def test_listen_plays_along_with_a_midi_file(take):
    forechord("replay", take, "--out", take.with_suffix(".mid"))
    options = ("--track", 1, "--band", "pop", "--mute", "drums", "--channel", "bass=9")
    played = notes("listen", take.with_suffix(".mid"), *options)
    assert {(note["part"], note["channel"]) for note in played} == {("bass", 9), ("comping", 3)}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--mute", "bass"), "needs a band"),
        (("--band", "swing", "--level", "tuba=3"), "the parts are"),
        (("--choruses", 2), "add --book"),
        (("--book", DEMO_TUNES, "--cue", "tango"), "no tune in the book"),
        (("--book", DEMO_TUNES, "--cue", "tram", "--loop", "9-99"), "the last is 16"),
        (("--book", DEMO_TUNES, "--key", "H"), "cannot read the key"),
    ],
)
def test_mistakes_stop_the_daemon_before_it_starts(options, cause):
    assert cause in refusal("serve", "--listen", "127.0.0.1:0", *options)


@pytest.mark.parametrize("header", ["", "Key: Am\n"])
def test_a_key_that_had_to_be_guessed_is_named(serve, tmp_path, header):
    (chart := tmp_path / "tune.txt").write_text(f"Title: Round\n{header}| C | F | G7 | C |")
    with serve("--book", chart, "--cue", "round") as daemon:
        daemon.send("/practice", "key", "D")
        daemon.send("/practice", "loop", 1, 99)
        first_error = daemon.wait("/error")[-1]
    assert ("the last is 4" if header else "as if it were in C") in first_error
