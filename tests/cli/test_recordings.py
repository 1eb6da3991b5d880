"""`replay` and `chart` on takes as they come from a gig: long, idle, damaged and out of date."""

import json
import shutil

import pytest

from forechord.formats.book import DEMO_TUNES
from forechord.formats.text_chart import parse_chart
from forechord.theory.voicings import close_voicing
from support import KETTLE, ROOT, TRAM, forechord, labels, names

RELEASED = ROOT / "tests" / "released"
DAY = 86_400


def write_take(path, rows, version=1, **engine):
    settings = {"model": "recall", "style": "jazz", "book": [], "set_list": None, "engine": engine}
    header = {"forechord": "recording", "format": version, "settings": settings}
    path.write_text("".join(json.dumps(row) + "\n" for row in [header, *rows]))
    return path


def by_chord_messages(chords, start=100.0):
    """Four to the bar, with a chord sent only where it changes. None sends nothing."""
    rows, last = [], None
    for beat, label in enumerate(chords):
        if label not in (None, last):
            rows.append([start + beat / 2 - 0.02, "ChordChange", last := label])
        rows.append([start + beat / 2, "Beat", beat % 4 + 1, None])
    return rows


def charted(take, *options):
    result = forechord("chart", take, *options)
    assert result.returncode == 0, result.stderr
    return parse_chart(result.stdout).labels


def replayed(take, *options):
    result = forechord("replay", take, "--json", *options)
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()], result.stderr


@pytest.fixture
def gig(serve, tmp_path):
    """A folder in which a real daemon has recorded two tunes, cued by /cue and by /next."""
    shutil.copytree(DEMO_TUNES, tmp_path / "book")
    for name in ("model.onnx", "style.npz"):
        shutil.copy(RELEASED / name, tmp_path)
    (tmp_path / "set.txt").write_text("Kettle Blues\nLast Tram Home\n")
    (tmp_path / "gig.toml").write_text(
        'book = "book"\nset-list = "set.txt"\nmodel = "model.onnx"\nstyle = "style.npz"\n'
        'record = "take.jsonl"'
    )
    daemon = serve("--config", tmp_path / "gig.toml")
    for cue, tune in ((["/cue", "kettle"], KETTLE), (["/next"], TRAM)):
        daemon.send(*cue)
        for beat, chord in enumerate(names(tune) * 2):
            daemon.send("/beat", beat % 4 + 1, chord)
            daemon.wait("/forecast", beat)
    daemon.__exit__()
    return tmp_path


def test_each_cued_tune_has_its_chart_and_its_report_even_with_no_book(gig):
    take = gig / "take.jsonl"
    assert charted(take, "--tune", 2) == charted(take, "--tune", 2, "--no-book") == TRAM.labels
    assert "Tune 2: 128 beats" in forechord("replay", take, "--no-book").stdout
    shutil.rmtree(gig / "book")
    assert charted(take, "--tune", 1) == KETTLE.labels
    assert "book is gone" in forechord("replay", take).stderr


def test_a_replay_says_what_has_changed_and_nothing_else(gig):
    take = gig / "take.jsonl"
    assert replayed(take)[1] == ""
    (gig / "set.txt").write_text("Kettle Blues\nPaper Lantern\n")
    (gig / "book" / "kettle-blues.txt").write_text("Title: Kettle Blues\n| Bb7 | Eb7 |")
    (gig / "book" / "last-tram-home.txt").rename(gig / "book" / "tram.txt")
    shutil.copy(ROOT / "models" / "forechord_models" / "recall.onnx", gig / "model.onnx")
    shutil.copy(ROOT / "models" / "forechord_models" / "style-rock.npz", gig / "style.npz")
    _, said = replayed(take, "--report", gig / "report.html")
    changes = ["model.onnx differs", "style.npz differs", "set.txt differs"]
    changes += ["kettle-blues.txt differs", "last-tram-home.txt is gone", "tram.txt is new"]
    for change in changes:
        assert change in said and change in (gig / "report.html").read_text()
    assert "paper-lantern" not in said and len(said.splitlines()) == 4
    _, said = replayed(take, "--model", "recall", "--style", "jazz", "--no-book")
    assert said == ""


def test_a_take_of_the_shipped_tunes_does_not_depend_on_where_they_are(serve, tmp_path):
    take = tmp_path / "take.jsonl"
    with serve("--book", DEMO_TUNES, "--record", take) as daemon:
        daemon.send("/cue", "kettle")
        daemon.send("/beat", 1, names(KETTLE)[0])
        daemon.wait("/forecast", 0)
    assert str(DEMO_TUNES.resolve()) not in take.read_text()
    (beat,), said = replayed(take)
    assert beat["tune"] == KETTLE.title and said == ""


def test_a_replay_says_when_forechord_itself_has_changed(gig):
    header, *lines = (gig / "take.jsonl").read_text().splitlines(keepends=True)
    header = json.loads(header)
    header["settings"]["version"] = "0.0.9"
    header["settings"]["fingerprints"]["listener"]["keys.onnx"] = "0" * 16
    (gig / "take.jsonl").write_text("".join([json.dumps(header), "\n", *lines]))
    _, said = replayed(gig / "take.jsonl")
    assert "made by forechord 0.0.9" in said and "keys.onnx differs" in said


MINUTE = [None] * 120
SILENCE = [-1] + [None] * 255  # four choruses
MODAL = labels("Dm7") * 64 + labels("Ebm7") * 32 + labels("Dm7") * 32
SLIP = TRAM.labels[:20] + labels("F#m6") * 4 + TRAM.labels[24:]


@pytest.mark.parametrize(
    ("played", "chart"),
    [
        (KETTLE.labels * 3 + MINUTE, KETTLE.labels),
        (TRAM.labels * 2 + MINUTE * 10, TRAM.labels),
        (MINUTE + TRAM.labels * 2 + MINUTE + TRAM.labels + MINUTE + [None], TRAM.labels),
        (TRAM.labels * 3 + SLIP * 2 + SILENCE, TRAM.labels),
        (SLIP * 2 + SILENCE + TRAM.labels * 3, TRAM.labels),
        (MODAL * 2 + MINUTE * 3, MODAL),
    ],
    ids=["a minute", "ten minutes", "a break", "silence", "laying out after a slip", "modal"],
)
def test_idle_beats_do_not_vote(tmp_path, played, chart):
    assert charted(write_take(tmp_path / "take", by_chord_messages(played))) == chart


def test_a_tune_played_once_is_not_followed_by_its_idle_beats(tmp_path):
    chart = charted(write_take(tmp_path / "take", by_chord_messages(TRAM.labels + MINUTE * 3)))
    assert chart[:64] == TRAM.labels and len(chart) <= 64 + 32


@pytest.mark.parametrize(
    "damage",
    [b'[105.1,"Be', b"\0" * 70_000, b"\xff\xfe", b'[105.1,"KeyNote",600,1]', b'[905.1,"Wake"]'],
    ids=["cut", "zeros", "bytes", "value", "time"],
)
def test_a_damaged_line_is_named_and_the_rest_is_read(tmp_path, damage):
    take = write_take(tmp_path / "take", by_chord_messages(TRAM.labels))
    whole, _ = replayed(take)
    lines = take.read_bytes().splitlines()
    take.write_bytes(b"\n".join([*lines[:16], damage, *lines[16:], b""]))
    beats, said = replayed(take)
    assert beats == whole and "skipped line 17" in said and len(said.splitlines()) == 1


def test_a_take_with_a_damaged_first_line_is_read_with_the_defaults(tmp_path):
    take = write_take(tmp_path / "take", by_chord_messages(TRAM.labels))
    whole, _ = replayed(take)
    take.write_bytes(take.read_bytes()[30:])
    beats, said = replayed(take)
    assert beats == whole and "the defaults are used" in said


def test_much_damage_is_counted_and_not_listed(tmp_path):
    take = write_take(tmp_path / "take", by_chord_messages(TRAM.labels))
    take.write_text(take.read_text().replace("ChordChange", "Chord"))
    beats, said = replayed(take)
    assert len(beats) == 64 and len(said.splitlines()) == 6 and "skipped 26 damaged" in said


def test_both_sides_of_a_long_gap_are_read(tmp_path):
    evening = [[2 * DAY - 1, "Button", "reset"], *by_chord_messages(KETTLE.labels * 2, 2 * DAY)]
    take = write_take(tmp_path / "take", by_chord_messages(TRAM.labels * 2) + evening)
    assert [charted(take, "--tune", tune) for tune in (1, 2)] == [TRAM.labels, KETTLE.labels]


def test_a_clock_that_ran_into_a_long_gap_does_not_fill_it_with_beats(tmp_path):
    rows = [[start + tenth / 10, "Wake"] for start in (0, 300 * DAY) for tenth in range(100)]
    beats, _ = replayed(write_take(tmp_path / "take", rows, clock="internal", count_in=0))
    after = [beat for beat in beats if beat["time"] > DAY]
    assert len(beats) < 60 and len(after) >= 18


def test_json_lines_say_when_and_what_was_known_by_then(tmp_path):
    rows = by_chord_messages(TRAM.labels * 3)
    beats, _ = replayed(write_take(tmp_path / "take", rows), "--book", DEMO_TUNES)
    assert [beat["time"] for beat in beats] == [100 + beat / 2 for beat in range(192)]
    assert (beats[0]["form"], beats[0]["tune"]) == (0, None)
    assert (beats[127]["form"], beats[127]["tune"]) == (64, "Last Tram Home")
    found = next(beat for beat in beats if beat["form"])
    known = [row for row in rows if row[0] < found["time"] + 0.25]
    early, _ = replayed(write_take(tmp_path / "cut", known), "--book", DEMO_TUNES)
    assert early == beats[: found["beat"] + 1]


def test_notes_are_what_a_synth_played_or_in_format_1_would_have(tmp_path):
    take = write_take(tmp_path / "take", by_chord_messages(TRAM.labels * 3))
    played = forechord("replay", take, "--notes").stdout
    notes = [json.loads(line) for line in played.splitlines()]
    assert {"time", "length", "part", "pitch", "velocity"} <= set(notes[0])
    assert [note["time"] for note in notes] == sorted(note["time"] for note in notes)
    assert all(note["length"] > 0 and note["velocity"] > 0 for note in notes)
    for beat, label in enumerate(TRAM.labels, 128):
        now = 100.1 + beat / 2
        sounding = [note for note in notes if 0 <= now - note["time"] < note["length"]]
        assert "comping" in {note["part"] for note in sounding}
        classes = {note["pitch"] % 12 for note in sounding}
        assert classes == {pitch % 12 for pitch in close_voicing(label)}

    rows = by_chord_messages(TRAM.labels * 3)
    with_synth = write_take(tmp_path / "synth", rows, version=2, players=["chords"])
    assert forechord("replay", with_synth, "--notes").stdout == played
    silent = forechord(
        "replay", write_take(tmp_path / "none", rows, version=2, players=[]), "--notes"
    )
    assert not silent.stdout and "--midi-out" in silent.stderr
